"""Learners for games of several players, which train against themselves."""
