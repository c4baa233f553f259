"""Messages to a real runner while everything around it fails, and an audit of what came of them."""
