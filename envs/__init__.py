"""Gymnasium and PettingZoo adapters over the core."""
