from .growers.colonization import colonize as colonize
from .growers.contacts import intersections as intersections
from .growers.diagrams import plot_round as plot_round
from .skeleton import Skeleton as Skeleton
from .skeleton import pipe_radii as pipe_radii
