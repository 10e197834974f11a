"""Macao bots. Each plays from the observation and the mask alone."""
