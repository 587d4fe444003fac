"""A book cover: a tree at dusk on the back, glimpsed through a cavity in the front."""
