"""The GPU render cell: a fragment shader of your own, over images and other pieces."""

from .piece import Shader

__all__ = ["Shader"]
