from .block import Block as Block
from .diagrams import plot_march as plot_march
from .diagrams import plot_sine_hash as plot_sine_hash
from .diagrams import plot_union as plot_union
from .field import distance as distance
