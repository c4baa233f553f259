"""Things that happen at a time on the owner's clock."""
