"""Blackjack learners that run on the compiled rules, without torch."""
