"""Figures of cubes on the isometric lattice, possible or not."""

from .diagrams import plot_glass_cube
from .lattice import Figure
from .path import parse_path
from .seams import Placement, place

__all__ = ["Figure", "Placement", "parse_path", "place", "plot_glass_cube"]
