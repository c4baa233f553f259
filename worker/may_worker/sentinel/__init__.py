"""Health checks. They need no runner and no model."""
