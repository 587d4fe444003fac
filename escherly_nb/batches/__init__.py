"""Many seeds at once: surveys and series."""
