from .diagrams import plot_blade as plot_blade
from .hgt import Tile as Tile
from .hgt import read_hgt as read_hgt
from .voids import fill_voids as fill_voids
