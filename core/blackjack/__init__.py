"""Blackjack: one player against the dealer."""
