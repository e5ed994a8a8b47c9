"""What users see of a run: names, ranks and counts. It is cheap, and nothing upstream depends on it."""
