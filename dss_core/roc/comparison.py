"""Two rankings of the same anomalies, compared by the method of DeLong and others (1988)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from dss_core.arrays import Bools, Floats, Ints
from dss_core.errors import InputError
from dss_core.roc.empirical import EmpiricalRoc


@dataclass(frozen=True)
class Comparison:
    curves: tuple[EmpiricalRoc, EmpiricalRoc]
    difference: float  # first area less second
    interval: tuple[float, float]  # 95%
    digs_to_last_toi: tuple[int, int]  # a tie is dug whole


def _share_behind(ranks: Ints, others: Ints) -> Floats:
    """For each rank, the share of the others that come later, with ties counted half."""
    ordered = np.sort(others)
    return np.asarray(
        1
        - (np.searchsorted(ordered, ranks) + np.searchsorted(ordered, ranks, "right"))
        / (2 * len(others))
    )


def compare_rankings(toi: Bools, first: Ints, second: Ints) -> Comparison:
    """The lowest rank is dug first."""
    if min(toi.sum(), (~toi).sum()) < 2:
        raise InputError("A comparison needs at least 2 TOI and 2 clutter items.")
    by_toi, by_clutter = (
        _share_behind(first[own], first[~own]) - _share_behind(second[own], second[~own])
        for own in (toi, ~toi)
    )
    margin = float(
        ndtri(0.975)
        * np.sqrt(by_toi.var(ddof=1) / len(by_toi) + by_clutter.var(ddof=1) / len(by_clutter))
    )

    def curve(ranks: Ints) -> EmpiricalRoc:
        tie = np.unique(ranks, return_inverse=True)[1]
        return EmpiricalRoc.from_counts(
            *(np.bincount(tie[own], minlength=tie.max() + 1) for own in (~toi, toi))
        )

    difference = float(by_toi.mean())
    digs = [int(np.sum(ranks <= ranks[toi].max())) for ranks in (first, second)]
    return Comparison(
        (curve(first), curve(second)),
        difference,
        (difference - margin, difference + margin),
        (digs[0], digs[1]),
    )
