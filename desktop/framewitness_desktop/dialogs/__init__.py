"""Windows that ask the analyst something, or tell them something, and then go away."""
