"""Whether a site's objects match the library at its own scale, or only at another."""

from dataclasses import dataclass, replace

import numpy as np

from dss_core.arrays import Floats
from dss_core.classify.likelihood import Spread
from dss_core.classify.munitions import Munitions
from dss_core.classify.plain_matches import best_match
from dss_core.classify.sources import Sources
from dss_core.classify.windows import Windows

_SHAPE_ALONE = Spread(size=0.2, axis=0.1, decay=0.05, rest=0.06)
_SAME_SHAPE = 8  # the chi-square
_ONE_SCALE = 0.3  # either way, in ln L
_MOST_ENTRIES = 24


@dataclass(frozen=True)
class ScaleDoubt:
    n_plain: int  # matches at the library's own scale
    n_elsewhere: int = 0  # objects that have its shapes at the likeliest other scale, if any
    scale: float = 1  # their size over the library's


def scale_doubt(sources: Sources, windows: Windows, munitions: Munitions) -> ScaleDoubt | None:
    """There is a doubt if nothing matches, or if far more would match at another scale."""
    entries = munitions.curves[: munitions.n_expected]
    some = entries[:: len(entries) // _MOST_ENTRIES + 1]
    log_sizes = np.array([_log_size_if_alike(sources, windows, entry) for entry in some])
    log_sizes = log_sizes[:, ~np.isnan(log_sizes).all(axis=0)]
    log_scales = np.append(0, np.unique(log_sizes[~np.isnan(log_sizes)].round(1)))
    n_at = np.array([np.sum(np.any(abs(log_sizes - at) < _ONE_SCALE, axis=0)) for at in log_scales])
    n_plain, best = int(munitions.is_plain_match.sum()), n_at.argmax()
    if n_at[best] >= 3 * (n_at[0] + 1) and n_at[best] > n_plain:
        return ScaleDoubt(n_plain, int(n_at[best]), float(np.exp(log_scales[best])))
    return None if n_plain else ScaleDoubt(0)


def _log_size_if_alike(sources: Sources, windows: Windows, entry: Floats) -> Floats:
    """For each sounding, ln of the size of an object that has the entry's shape, or else NaN."""
    size = np.abs(sources.curves).sum(axis=(2, 3), keepdims=True) / entry.sum()
    at_its_size = replace(sources, curves=sources.curves / size, std=sources.std / size)
    match = best_match(at_its_size, windows, entry[None], spread=_SHAPE_ALONE)
    log_size = np.log(size[np.arange(len(size)), match.source, 0, 0]) + match.log_size
    return np.where(match.chi_square < _SAME_SHAPE, log_size, np.nan)
