"""What memory accesses cost, from their addresses."""
