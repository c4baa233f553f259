"""Taking jobs from the edge, and getting their results back to it."""
