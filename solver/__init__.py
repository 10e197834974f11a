"""Exact values of games, from their rules alone."""
