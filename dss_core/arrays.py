"""Array types, and the check on arrays of dig results."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dss_core.errors import InputError

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def as_labels(labels: ArrayLike, name: str = "labels") -> Bools:
    """Return dig results as booleans. NaN, None and text are refused: they are not clutter."""
    array = np.asarray(labels)
    if array.ndim != 1:
        raise InputError(f"{name} must be a flat sequence of booleans, True for TOI.")
    if array.dtype != bool and len(bad := np.flatnonzero(~np.isin(array, (0, 1)))):
        raise InputError(
            f"{name}[{bad[0]}] is {array.tolist()[bad[0]]!r}; "
            "only True (TOI) and False (clutter) are allowed."
        )
    return array.astype(bool)
