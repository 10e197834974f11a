"""What knows no card: errors, settings, files, records, and the way to compiled code."""
