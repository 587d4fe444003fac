"""Plumbing that knows nothing of pictures."""
