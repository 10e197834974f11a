"""Agents that are kept in files, and the format of those files."""
