"""The decision statistic: mean squared difference of log polarizabilities from a library item."""

from dataclasses import dataclass

import numpy as np

from dss_core.arrays import Floats
from dss_core.emi.kernels.principal import library_misfits


@dataclass(frozen=True)
class Features:
    """Channels, counted from 1: a common first, and a last for L1 alone or for L1, L2 and L3."""

    first: int
    last: tuple[int, ...]

    def logs(self, polarizabilities: Floats) -> Floats:
        """A row for each object. Noise can make an estimate negative; its size counts."""
        flat = polarizabilities.reshape(-1, *polarizabilities.shape[-2:])
        parts = [flat[:, axis, self.first - 1 : last] for axis, last in enumerate(self.last)]
        values = np.abs(np.concatenate(parts, axis=1, dtype=np.float32))
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(values, out=values))


def misfits(polarizabilities: Floats, library: Floats, features: Features) -> Floats:
    """(..., library item) from (..., axis, channel). An absent object, all NaN, gives infinity."""
    found = library_misfits(features.logs(polarizabilities), features.logs(library))
    return np.where(np.isnan(found), np.inf, found).reshape(
        *polarizabilities.shape[:-2], len(library)
    )


def in_order(curves: Floats) -> Floats:
    """Sort (item, axis, channel) curves, in units of the noise, as an inversion sorts its axes."""
    order = np.argsort(-curves.sum(axis=-1), axis=-1, kind="stable")
    return np.take_along_axis(curves, order[..., None], axis=-2)
