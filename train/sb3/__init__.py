"""Stable-Baselines3: its vector interface, its learners, and exporting its models."""
