"""The runner's half of the watch that it and the edge keep on each other."""
