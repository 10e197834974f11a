"""Blackjack agents, and the solver that they are graded against."""
