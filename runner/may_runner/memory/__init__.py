"""What May knows: plain files in the brain."""
