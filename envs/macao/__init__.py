"""What is particular to Macao among the environments."""
