"""The base class of everything that makes a picture, and its ways into a file."""

from .base import Piece, StagePlots, Traits
from .pictures import Picture, aspect_of, record_picture

__all__ = ["Picture", "Piece", "StagePlots", "Traits", "aspect_of", "record_picture"]
