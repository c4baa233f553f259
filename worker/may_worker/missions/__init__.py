"""Missions on the edge. The runner's files are the truth, so a change to one is a job."""
