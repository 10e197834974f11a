"""Macao in the terminal."""
