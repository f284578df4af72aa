"""Ranking anomalies by their match to a library."""

from dataclasses import dataclass

import numpy as np

from dss_core.arrays import Floats, Ints
from dss_core.emi.matching import Features, misfits

_BLOCK = 2048  # anomalies matched at once, which bounds the memory


@dataclass(frozen=True)
class Ranking:
    """For each anomaly, its best match over objects and library items; infinite if unusable."""

    misfit: Floats
    item: Ints
    best_object: Ints


def rank(polarizabilities: Floats, library: Floats, features: Features) -> Ranking:
    """Match each anomaly to the library. The lowest misfit is dug first.

        misfit = min over objects and items of mean((ln |L| - ln L_item)^2)

    Parameters
    ----------
    polarizabilities : (anomaly, object, axis, channel), with NaN for an absent object.
    library : (item, axis, channel), in the same units.
    features : the axes and channels that the mean runs over.
    """
    n = len(polarizabilities)
    blocks = [
        misfits(polarizabilities[start : start + _BLOCK], library, features)
        for start in range(0, n, _BLOCK)
    ]
    by_object_and_item = np.concatenate(blocks).reshape(n, -1)
    best_object, item = np.divmod(by_object_and_item.argmin(axis=1), len(library))
    return Ranking(misfit=by_object_and_item.min(axis=1), item=item, best_object=best_object)
