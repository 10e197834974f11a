"""Gymnasium environments: one learner's seat, at one table or many."""
