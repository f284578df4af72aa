"""The object that earned each anomaly its rank, and the short reason for that rank."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from dss_core.arrays import Bools, Floats, Ints
from dss_core.classify.features import Matches
from dss_core.classify.likelihood import Spread, agreement, soft_log
from dss_core.classify.munitions import Munitions
from dss_core.classify.plain_matches import CLEAR_SIGNAL, Match, best_match
from dss_core.classify.sources import MODEL, Sources
from dss_core.classify.windows import Windows

_ROUGHLY = Spread(size=0.4, axis=0.3, decay=0.15, rest=0.1)
_SURE_LOG_ODDS, _SOME_LOG_ODDS = 10, 3
_SMALLER, _FASTER, _LOPSIDED = -0.7, -0.7, 0.35  # differences of ln L
_ANOTHER_OBJECT_M = 0.15  # two fits nearer than this are of one object
_LEAST_PRIOR = 0.002  # of an item that is only watched for


class Reason(IntEnum):
    """Those to dig come first."""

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

    @property
    def is_to_dig(self) -> bool:
        return self <= Reason.COULD_HIDE_ONE


@dataclass(frozen=True)
class Explanation:
    """Arrays over anomalies. Items are those of `Munitions`, and objects those of `Sources`."""

    source: Ints  # the object that earned the rank
    item: Ints  # the nearest to it
    match_size: Floats  # its size over that item's, where it matches plainly; otherwise NaN
    reason: Ints
    other_items: Ints  # (anomaly, object): the nearest to each other object worth digging, or -1


def plain_match(sources: Sources, windows: Windows, munitions: Munitions) -> Match:
    """With any item. One that is expected is preferred."""
    log_prior = np.log(munitions.share + _LEAST_PRIOR)
    return best_match(sources, windows, munitions.curves, log_prior=log_prior)


def explain(
    sources: Sources, matches: Matches, munitions: Munitions, windows: Windows, is_early: Bools
) -> Explanation:
    """An anomaly that `is_early` gets a reason to dig it, and any other a reason to leave it.

    The flag's main object is described, unless an early rank was earned by another.
    """
    each, main = np.arange(len(sources)), sources.of_the_flag()
    match, likeliest = plain_match(sources, windows, munitions), matches.by_object.argmax(axis=1)
    is_plain = is_early & match.is_plain
    resembles = is_early & (matches.log_odds > _SOME_LOG_ODDS)
    is_by_another = (
        resembles
        & _lie_apart(sources, main)[each, likeliest]
        & (matches.log_odds - matches.by_object[each, main] > _SOME_LOG_ODDS)
    )
    source = np.select([is_plain, is_by_another], [match.source, likeliest], main)

    curves, std = sources.curves[each, source], sources.std[each, source]
    roughly = agreement(curves, std, munitions.curves, windows.log_time, _ROUGHLY)
    item = np.where(is_plain, match.item, roughly.chi_square.argmin(axis=1))
    smallest, logs = np.log(munitions.curves[munitions.smallest]), soft_log(curves, std)
    size, late_size = (logs - smallest)[:, 0, 0], (logs - smallest)[:, 0, -2]
    is_apart = _lie_apart(sources, source)
    cases = {
        Reason.MATCHES_UNEXPECTED: is_plain & (item >= munitions.n_expected),
        Reason.MATCHES_BESIDE_CLUTTER: is_plain & is_apart[each, main],
        Reason.MATCHES: is_plain,
        Reason.LARGE_AND_SLOW: is_early & (late_size > 0.5),
        Reason.RESEMBLES: resembles,
        Reason.COULD_HIDE_ONE: is_early,
        Reason.TOO_SMALL: size < _SMALLER,
        Reason.DECAYS_TOO_FAST: late_size - size < _FASTER,
        Reason.NOT_AXISYMMETRIC: np.abs(logs[:, 1, :3] - logs[:, 2, :3]).mean(axis=1) > _LOPSIDED,
    }
    is_worth_digging = (
        is_early[:, None]
        & is_apart
        & (sources.n_objects[:, None] - 1 == MODEL)
        & (sources.clearness > CLEAR_SIGNAL)
        & (matches.by_object > _SURE_LOG_ODDS)
    )
    return Explanation(
        source=source,
        item=item,
        match_size=np.where(is_plain, np.exp(match.log_size), np.nan),
        reason=np.select([*cases.values()], [*cases], Reason.NO_MATCH),
        other_items=np.where(is_worth_digging, matches.item, -1),
    )


def _lie_apart(sources: Sources, source: Ints) -> Bools:
    """(anomaly, object): whether each is another object than that anomaly's `source`."""
    place_m = sources.places_m[np.arange(len(source)), source, None]
    return np.asarray(np.linalg.norm(sources.places_m - place_m, axis=-1) > _ANOTHER_OBJECT_M)
