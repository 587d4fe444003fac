from .diagrams import plot_blade as plot_blade
from .reading import read_hgt as read_hgt
from .tile import Tile as Tile
from .voids import fill_voids as fill_voids
