"""All that chooses a move: baselines, search and trained policies."""
