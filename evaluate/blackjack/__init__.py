"""Blackjack agents, graded exactly and simulated."""
