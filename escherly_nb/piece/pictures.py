"""Fields that take a picture."""

from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator, SerializationInfo

from ..export.recipes import Recipe
from ..inputs.files import Input
from ..inputs.images import image_input, read_clip
from .base import Piece


def record_picture(source: Piece | Input, info: SerializationInfo) -> Recipe:
    return source.recipe(info.context) if isinstance(source, Piece) else source.record(info.context)


def aspect_of(source: Piece | Input) -> float:
    if isinstance(source, Piece):
        return source.aspect
    width, height = read_clip(source).size
    return width / height


def _picture(source: Any) -> Piece | Input:
    return source if isinstance(source, Piece) else image_input(source)


Picture = Annotated[Any, PlainValidator(_picture), PlainSerializer(record_picture)]
"""The type of a field that takes an image file, a Pillow image, an array or another piece."""
