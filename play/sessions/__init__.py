"""Sessions of play: dealing, moves, scores and recordings, with no input or output."""
