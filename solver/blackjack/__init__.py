"""Exact expected values for any blackjack rule set and shoe, by enumeration."""
