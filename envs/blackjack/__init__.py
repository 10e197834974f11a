"""Blackjack as Gymnasium environments, single and batched."""
