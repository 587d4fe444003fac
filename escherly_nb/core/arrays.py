"""Short names for array types."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Bools = NDArray[np.bool_]
Records = NDArray[np.void]
Raster = NDArray[np.uint8]
"""(height, width, 4) sRGB with straight alpha, top row first."""
