"""Many pieces at once."""
