from .maps import Map as Map
from .maps import exp as exp
from .maps import log as log
from .maps import mobius as mobius
from .maps import power as power
from .maps import tile as tile
from .maps import twist as twist
from .spiral import exponent as exponent
