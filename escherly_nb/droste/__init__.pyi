from ..maths.maps import Map as Map
from ..maths.maps import exp as exp
from ..maths.maps import exponent as exponent
from ..maths.maps import log as log
from ..maths.maps import mobius as mobius
from ..maths.maps import power as power
from ..maths.maps import tile as tile
from ..maths.maps import twist as twist
