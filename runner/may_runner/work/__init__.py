"""Doing a job: the two phases, their tools and their folders."""
