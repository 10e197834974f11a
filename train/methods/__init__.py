"""The learning methods that a recipe can name."""
