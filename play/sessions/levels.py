"""The Macao bot behind each level."""

LEVELS = {"easy": "greedy", "normal": "heuristic", "hard": "shedder-v0", "champion": "champion-v1"}
ADVISER = "shedder"  # the default opponent too
