"""Exact exploitability and equilibria of small two-player games."""
