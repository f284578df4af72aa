"""Which soundings hold a clearly fitted object that agrees with a library item."""

from dataclasses import dataclass

import numpy as np

from dss_core.arrays import Bools, Floats, Ints
from dss_core.classify.likelihood import Spread, agreement
from dss_core.classify.sources import Sources
from dss_core.classify.windows import Windows

# How far a fitted munition strays from its library entry, by its own variation and the fit's.
AS_FITTED = Spread(size=0.22, axis=0.13, decay=0.06, rest=0.06)
PLAIN_CHI_SQUARE = 14  # of a plain match's 18 values
CLEAR_SIGNAL = 25  # an object's size over its error


@dataclass(frozen=True)
class Match:
    """Over soundings: the best agreement of any clearly fitted object with any item."""

    chi_square: Floats
    source: Ints  # which of the fitted objects
    item: Ints
    depth_m: Floats
    log_size: Floats  # of the object over the item

    @property
    def is_plain(self) -> Bools:
        return np.asarray(self.chi_square < PLAIN_CHI_SQUARE)


def best_match(
    sources: Sources,
    windows: Windows,
    curves: Floats,
    *,
    spread: Spread = AS_FITTED,
    log_prior: Floats | float = 0,
) -> Match:
    """With the likeliest of the (item, axis, window) `curves`, each weighted by its prior."""
    found = agreement(sources.curves, sources.std, curves, windows.log_time, spread)
    is_clear = (sources.clearness > CLEAR_SIGNAL)[..., None]
    chi_square = np.where(is_clear, found.chi_square, np.inf)
    likeliest = np.where(is_clear, found.log_likelihood + log_prior, -np.inf)
    source, item = np.divmod(likeliest.reshape(len(sources), -1).argmax(axis=1), len(curves))
    each = np.arange(len(sources))
    return Match(
        chi_square=chi_square[each, source, item],
        source=source,
        item=item,
        depth_m=-sources.places_m[each, source, 2],
        log_size=found.log_size[each, source, item],
    )
