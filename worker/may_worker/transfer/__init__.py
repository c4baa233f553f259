"""The edge's data on its way to and from the runner's disk."""
