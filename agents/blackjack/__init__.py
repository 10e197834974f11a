"""Blackjack agents."""
