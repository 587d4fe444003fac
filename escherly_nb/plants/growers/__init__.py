"""Ways to grow a skeleton, and their pieces."""
