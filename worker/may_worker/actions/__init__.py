"""Actions on the edge: their cards, the owner's consent, and their one attempt."""
