"""Pieces made of other pieces."""
