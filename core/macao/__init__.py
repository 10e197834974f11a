"""Macao: the Polish shedding game, for two to four players."""
