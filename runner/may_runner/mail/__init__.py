"""Reading mail and attachments, and checking who sent them."""
