"""Macao as a PettingZoo environment, and one seat of it as Gymnasium environments."""
