"""The fields that hold a tiling's animals, and the motif that is read from each."""

import os
from typing import Annotated, Any

import numpy as np
import shapely
from pydantic import PlainSerializer, PlainValidator, SerializationInfo

from ..engine.cache import cached
from ..engine.checks import suggest
from ..engine.piece.base import Piece, record_picture
from ..engine.read.files import Input, Numbers
from ..engine.read.images import image_input, read_image
from .motifs import CHANCES, CreatureName, Motif

PIECE_SIZE = 640


def _motif(source: Any) -> Piece | Input:
    if isinstance(source, Piece | Input):
        return source
    if isinstance(source, str | os.PathLike) or not (
        np.iscomplexobj(source) or np.shape(source)[1:] == (2,)
    ):
        return image_input(source)
    from .outlines import checked_outline

    rim = checked_outline(source).exterior
    return Numbers.from_array(np.array(rim.coords[:-1]) + 0.0)


def _partner(source: Any) -> Piece | Input | CreatureName:
    name = source.strip().lower() if isinstance(source, str) else None
    if name in CHANCES:
        return name
    if name and name.isalpha() and not os.path.exists(source):  # noqa: PTH110, as it never raises
        raise ValueError(f"{source!r} is no file and no creature; {suggest(name, CHANCES)}")
    return _motif(source)


def _recorded_partner(source: Any, info: SerializationInfo) -> Any:
    return source if isinstance(source, str) else record_picture(source, info)


MotifSource = Annotated[Any, PlainValidator(_motif), PlainSerializer(record_picture, Any)]
PartnerSource = Annotated[Any, PlainValidator(_partner), PlainSerializer(_recorded_partner, Any)]


@cached
def motif_of(source: Piece | Input, largest_only: bool, own_colors: bool) -> Motif:
    from .cutouts import motif_in

    if isinstance(source, Numbers):
        return Motif.centered(shapely.polygons(np.asarray(source)))
    if isinstance(source, Input):
        return motif_in(read_image(source), largest_only, own_colors)
    bare = source.but(background="transparent") if "background" in dict(source) else source
    return motif_in(bare.render(PIECE_SIZE), largest_only, own_colors)
