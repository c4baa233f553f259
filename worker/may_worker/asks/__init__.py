"""What waits on the owner, and what the owner waits for."""
