"""All that chooses a move: baselines, the exact solver, search and trained policies."""
