"""Each module's `measure` yields figures: a name, a value, and the most that it may be."""
