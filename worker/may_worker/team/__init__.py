"""Agents and workflows live in the runner's files. The edge starts workflows, and keeps their place."""
