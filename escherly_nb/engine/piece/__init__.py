"""The base class of everything that makes a picture, and its ways into a file."""

from ..forms.page import Plotter
from .base import Moving, Picture, Piece, StagePlots, aspect_of, record_picture
from .help import with_parameters
from .value import Traits, cached_by

Plotter.__doc__ = with_parameters(Plotter)

__all__ = [
    "Moving",
    "Picture",
    "Piece",
    "Plotter",
    "StagePlots",
    "Traits",
    "aspect_of",
    "cached_by",
    "record_picture",
]
