"""Which parts of a picture can show, so that a saved file can leave out the rest.

A *visibility* is a coarse grid over a picture, top row first. Each cell says how much of the
picture reaches the eye there: 1 for all of it, and 0 where it is masked, covered or off the page.
"""

from collections.abc import Callable

import numpy as np
from PIL import Image

from ..arrays import Floats, Raster
from ..geometry.outlines import corners_of
from ..read.sizes import Extent, Size, size_of
from .page import Slot, pixels_in

Visibility = Floats

CELLS = 1024
"""The number of cells along the longer side of a whole page."""
FAINT = 0.02
"""Anything less visible than this counts as hidden. A mask's black is seldom quite black."""
MARGIN = 2
"""The cells kept round what shows, since a viewer blends neighbouring pixels."""


def all_visible(frame: Extent) -> Visibility:
    width, height = pixels_in(frame, CELLS / max(frame))
    return np.ones((height, width))


def resized(grid: Floats | Raster, size: Size) -> Floats:
    image = Image.fromarray(grid.astype(np.float32))
    return np.asarray(image.resize(size, Image.Resampling.BILINEAR), float)


def union(one: Visibility, other: Visibility) -> Visibility:
    """The visibility of a picture that is used in two ways."""
    coarser, finer = sorted([one, other], key=np.size)
    return np.maximum(finer, resized(coarser, size_of(finer)))


def without_hidden(pixels: Raster, visible: Visibility) -> Raster:
    """The `pixels`, with each hidden one painted over in the colour of the nearest that shows."""
    from scipy.ndimage import distance_transform_edt

    hidden = visible < FAINT
    if not hidden.any():
        return pixels
    if hidden.all():
        return np.zeros_like(pixels)
    distance, (rows, columns) = distance_transform_edt(hidden, return_indices=True)
    picture = Image.fromarray(pixels).copy()
    samples = np.asarray(picture.resize(size_of(visible), Image.Resampling.NEAREST))
    paint = Image.fromarray(samples[rows, columns]).resize(picture.size, Image.Resampling.NEAREST)
    painted = Image.fromarray(distance > MARGIN).resize(picture.size, Image.Resampling.NEAREST)
    picture.paste(paint, mask=painted)
    return np.asarray(picture)


def in_slot(visible: Visibility, page: Extent, slot: Slot) -> tuple[Visibility, Visibility]:
    """The visibility of a slot's mask and of the frame in that slot, given that of the `page`."""
    size = _pane_size(visible, page, slot)
    of_mask = _cut_out(visible, page, slot.corners, size) * slot.opacity
    of_pane = of_mask * slot.mask(size) / 255 if slot.mask else of_mask
    of_frame = np.zeros(_frame_size(size, slot)[::-1])
    window, values = _laid_on(of_frame, slot.frame, corners_of(slot.pane), of_pane)
    of_frame[window] = values
    return of_mask, of_frame


def cover(visible: Visibility, page: Extent, slot: Slot, alpha: Callable[[Size], Floats]) -> None:
    """Lessen the visibility of a `page`, in place, for all that lies behind a slot.

    alpha: gives the opacity of what is in the slot's frame, from 0 to 1, at any size.
    """
    size = _pane_size(visible, page, slot)
    of_frame = alpha(_frame_size(size, slot))
    opacity = _cut_out(of_frame, slot.frame, corners_of(slot.pane), size) * slot.opacity
    if slot.mask:
        opacity = opacity * slot.mask(size) / 255
    cover_at(visible, page, slot.corners, opacity)


def cover_at(visible: Visibility, page: Extent, corners: Floats, opacity: Floats) -> None:
    """Lessen the visibility of a `page`, in place, behind a picture of this `opacity`.

    corners: the picture's corners on the page, anticlockwise from its bottom left.
    """
    window, values = _laid_on(visible, page, corners, opacity)
    visible[window] *= 1 - values


def _pane_size(grid: Floats, page: Extent, slot: Slot) -> Size:
    """The cells of a slot's pane, if they are as large as those of the page's `grid`."""
    return pixels_in(slot.size, max(grid.shape) / max(page))


def _frame_size(pane_size: Size, slot: Slot) -> Size:
    left, bottom, right, top = slot.pane
    width = pane_size[0] * slot.frame[0] / (right - left)
    height = pane_size[1] * slot.frame[1] / (top - bottom)
    return pixels_in((width, height), 1)


def _in_cells(grid: Floats, frame: Extent, points: Floats) -> Floats:
    """Points of a `frame`, which has y up, as columns and rows of the `grid` that fills it."""
    shares = points / frame * (1, -1) + (0, 1)
    return shares * np.array(size_of(grid))


def _cut_out(grid: Floats, frame: Extent, corners: Floats, size: Size) -> Floats:
    """The part of a `grid` within these `corners` of its frame, as an upright grid of `size`."""
    return _moved(grid, _in_cells(grid, frame, corners), _own_corners(size), size)


def _laid_on(
    grid: Floats, frame: Extent, corners: Floats, part: Floats
) -> tuple[tuple[slice, slice], Floats]:
    """A `part` laid at these `corners`: the rows and columns of `grid` round it, and its values."""
    places = _in_cells(grid, frame, corners)
    left, top = np.floor(places.min(axis=0)).clip(0, size_of(grid)).astype(int)
    right, bottom = np.ceil(places.max(axis=0)).clip(0, size_of(grid)).astype(int)
    size = right - left, bottom - top
    values = _moved(part, _own_corners(size_of(part)), places - (left, top), size)
    return np.s_[top:bottom, left:right], values


def _own_corners(size: Size) -> Floats:
    """A grid's corners as columns and rows, anticlockwise from its bottom left."""
    return np.multiply([(0.0, 1), (1, 1), (1, 0), (0, 0)], size)


def _moved(grid: Floats, old_corners: Floats, new_corners: Floats, size: Size) -> Floats:
    """A grid of `size`, in which what lay at the old corners lies at the new. The rest is 0."""
    new_to_old = np.linalg.lstsq(np.column_stack([new_corners, np.ones(4)]), old_corners)[0]
    image = Image.fromarray(grid.astype(np.float32))
    moved = image.transform(
        size, Image.Transform.AFFINE, new_to_old.T.ravel().tolist(), Image.Resampling.BILINEAR
    )
    return np.asarray(moved, float)
