from .diagrams import plot_blade as plot_blade
from .heights import read_hgt as read_hgt
from .land import HeightTile as HeightTile
from .voids import fill_voids as fill_voids
