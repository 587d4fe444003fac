from .diagrams import plot_sides as plot_sides
from .pairs import escherize as escherize
