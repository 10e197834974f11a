"""Macao agents, in matches."""
