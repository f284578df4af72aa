"""A long item close under the sensor is fitted as two objects. Their sum is the item."""

from dataclasses import dataclass, replace

import numpy as np

from dss_core.arrays import Floats
from dss_core.classify.sources import Sources

_PAIRS = np.array([[1, 2], [3, 4], [3, 5], [4, 5]])  # of objects that belong to one model
_CLEAR = slice(None, 4)  # the windows that fix the axes


@dataclass(frozen=True)
class Joined:
    """Arrays over (sounding, pair of objects)."""

    sources: Sources  # whose objects are the pairs
    apart_m: Floats
    balance: Floats  # the smaller part's share of the two


def joined_in_pairs(sources: Sources) -> Joined:
    """M = M1 + M2, on the principal axes of its clearer windows, at the pair's centre of size."""
    tensors = np.einsum("noaw,noai,noaj->nowij", sources.curves, sources.axes, sources.axes)
    summed = np.nan_to_num(tensors[:, _PAIRS].sum(axis=2))
    size = np.linalg.norm(summed[:, :, _CLEAR], axis=(-1, -2), keepdims=True)
    shape = np.sum(summed[:, :, _CLEAR] / np.maximum(size, 1e-30), axis=2)
    axes = np.linalg.eigh(shape).eigenvectors.mT[:, :, ::-1]  # the largest first
    curves = np.einsum("noai,nowij,noaj->noaw", axes, summed, axes)
    std = np.sqrt(np.mean(sources.std[:, _PAIRS] ** 2, axis=(2, 3)))

    sizes = np.abs(sources.curves[..., _CLEAR]).sum(axis=(2, 3))[:, _PAIRS]
    shares, places_m = sizes / sizes.sum(axis=2, keepdims=True), sources.places_m[:, _PAIRS]
    return Joined(
        sources=replace(
            sources,
            curves=curves,
            std=np.broadcast_to(std[:, :, None], curves.shape),
            places_m=np.sum(shares[..., None] * places_m, axis=2),
            axes=axes,
        ),
        apart_m=np.linalg.norm(places_m[:, :, 0] - places_m[:, :, 1], axis=-1),
        balance=shares.min(axis=2),
    )
