"""What a seat sees, as text or as a picture."""
