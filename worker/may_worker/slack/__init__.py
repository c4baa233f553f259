"""Slack as one more way to write to May. The name of a thread holds its channel and, if any, its root."""
