"""What lies at each flag, and the short reason for an anomaly's place in the ranking."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from dss_core.arrays import Floats, Ints
from dss_core.classify.features import Matches
from dss_core.classify.likelihood import Spread, agreement, soft_log
from dss_core.classify.munitions import Munitions
from dss_core.classify.sources import Sources

_ROUGHLY = Spread(size=0.4, axis=0.3, decay=0.15, rest=0.1)
_SURE_LOG_ODDS, _SOME_LOG_ODDS = 10, 3
_SMALLER, _FASTER, _LOPSIDED = -0.7, -0.7, 0.35  # differences of ln L


class Reason(IntEnum):
    MATCHES = 0
    MATCHES_BESIDE_CLUTTER = 1
    MATCHES_UNEXPECTED = 2
    RESEMBLES = 3
    LARGE_AND_SLOW = 4
    COULD_HIDE_ONE = 5
    TOO_SMALL = 6
    DECAYS_TOO_FAST = 7
    NOT_AXISYMMETRIC = 8
    NO_MATCH = 9


@dataclass(frozen=True)
class Explanation:
    """Arrays over anomalies. Items are those of `Munitions`."""

    nearest_item: Ints  # to the main source, whatever its rank
    depth_m: Floats  # of that source
    reason: Ints
    reason_item: Ints  # the item that the reason speaks of


def explain(
    sources: Sources,
    matches: Matches,
    munitions: Munitions,
    log_time: Floats,
    scores: Floats,
) -> Explanation:
    each, main = np.arange(len(sources)), sources.of_the_flag()
    curves, std = sources.curves[each, main], sources.std[each, main]
    nearest = agreement(curves, std, munitions.curves, log_time, _ROUGHLY).chi_square.argmin(axis=1)

    smallest, logs = np.log(munitions.curves[munitions.smallest]), soft_log(curves, std)
    size, late_size = (logs - smallest)[:, 0, 0], (logs - smallest)[:, 0, -2]
    item, log_odds = matches.best_item, matches.log_odds
    apart_m = sources.places_m[each, matches.best_object] - sources.places_m[each, main]
    is_sure, is_early = log_odds > _SURE_LOG_ODDS, scores > 0
    cases = {
        Reason.MATCHES_UNEXPECTED: is_sure & (item >= munitions.n_expected),
        Reason.MATCHES_BESIDE_CLUTTER: is_sure
        & (np.linalg.norm(apart_m, axis=1) > 0.15)
        & (nearest != item),
        Reason.MATCHES: is_sure,
        Reason.LARGE_AND_SLOW: is_early & (late_size > 0.5),
        Reason.RESEMBLES: is_early & (log_odds > _SOME_LOG_ODDS),
        Reason.COULD_HIDE_ONE: is_early,
        Reason.TOO_SMALL: size < _SMALLER,
        Reason.DECAYS_TOO_FAST: late_size - size < _FASTER,
        Reason.NOT_AXISYMMETRIC: np.abs(logs[:, 1, :3] - logs[:, 2, :3]).mean(axis=1) > _LOPSIDED,
    }
    return Explanation(
        nearest_item=nearest,
        depth_m=-sources.places_m[each, main, 2],
        reason=np.select([*cases.values()], [*cases], Reason.NO_MATCH),
        reason_item=item,
    )
