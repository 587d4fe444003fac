"""Wood, leaves, light and motion for any skeleton."""
