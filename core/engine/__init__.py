"""The batch engine: dealing, moving and observing at many tables of any game."""
