"""Cards, shoe, random numbers, and the rules and observations of both games."""
