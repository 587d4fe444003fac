"""Seeds, noise, complex maps, and arithmetic for fast kernels."""
