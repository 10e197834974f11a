"""All that touches Numba or threads."""
