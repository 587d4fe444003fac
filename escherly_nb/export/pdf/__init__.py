"""PDF, written directly: matplotlib's writer obeys global settings, which threads would share."""

from .pages import write_drawing, write_page

__all__ = ["write_drawing", "write_page"]
