"""How a live cluster's access differs from what the spec declares."""
