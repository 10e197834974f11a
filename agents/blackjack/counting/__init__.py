"""Card counting: systems, their indices and their bet ramps."""
