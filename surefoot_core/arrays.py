"""Arrays whose last axis is the quantity, for one robot or with a leading axis for a batch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def components(vector: Array) -> Any:
    """The last axis, to unpack: floats for one robot (far faster than NumPy), rows for a batch."""
    return vector.tolist() if vector.ndim == 1 else vector.T


def vector(*parts: Any) -> Array:
    """The inverse of `components`."""
    return np.array(parts).T
