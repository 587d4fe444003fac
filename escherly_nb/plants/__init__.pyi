from .colonization import colonize as colonize
from .contacts import intersections as intersections
from .diagrams import plot_round as plot_round
from .skeleton import Skeleton as Skeleton
from .skeleton import pipe_radii as pipe_radii
