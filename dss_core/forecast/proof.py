"""Digs to show that a forecast site is clear, since nobody knows when the last TOI is up."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from dss_core.arrays import Bools
from dss_core.forecast.performance import Digs, Prospect, counts
from dss_core.forecast.scenario import Scenario
from dss_core.stopdig.calibration import replay_verdict
from dss_core.stopdig.controls import TAKEN_AS_CONFIRMED
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.settings import StopSettings
from dss_core.stopdig.sites import Truth

USUAL = StopSettings()  # the confidence and the checklist that a forecast assumes
_LISTS, _FEW_LISTS = 24, 8
_STRIDE = 5  # shares no factor with those, and so pairs each luck with some last TOI
_MOST_OF_A_KIND = 3000  # more TOI or clutter are replayed at this number, and scaled up


@dataclass(frozen=True)
class Proof:
    digs: Digs  # with the checklist's
    stop_fpf: float  # the mean share of the clutter that is dug in order
    missed_share: float  # of the replays, which stopped with a TOI still in the ground

    @property
    def holds(self) -> bool:
        """Whether the misses are within sampling error of what the rule states."""
        return self.missed_share < 0.2


def digs_to_prove(prospect: Prospect, scenario: Scenario, *, roughly: bool = False) -> Proof:
    """Replay the stop-dig verdict and its checklist on lists that are drawn from the forecast."""
    rng, n_lists = np.random.default_rng(0), _FEW_LISTS if roughly else _LISTS
    n_toi, n_clutter = counts(scenario)
    n_unranked = min(prospect.n_unranked, n_clutter - 1)
    whole = np.array([n_toi, n_clutter - n_unranked])
    replayed = np.minimum(whole.round(), _MOST_OF_A_KIND).astype(int)
    toi_scale, clutter_scale = whole / replayed

    digs, stop_fpf, has_missed = np.zeros((3, n_lists))
    for i in range(n_lists):
        luck = ndtri((i * _STRIDE % n_lists + 0.5) / n_lists)
        truth = _drawn(prospect, *replayed, last_at=(i + 0.5) / n_lists, luck=luck, rng=rng)
        dug = _dug_in_order(truth, clutter_scale, rng)
        stop_fpf[i], has_missed[i] = dug[~truth.toi].mean(), truth.toi[~dug].any()
        in_order = np.where(truth.toi, toi_scale, clutter_scale) @ dug
        digs[i] = min(n_unranked + in_order + USUAL.validation_digs, scenario.n_anomalies)
    return Proof(Digs.over(digs, scenario), float(stop_fpf.mean()), float(has_missed.mean()))


def _drawn(
    prospect: Prospect,
    n_toi: int,
    n_clutter: int,
    *,
    last_at: float,
    luck: float,
    rng: np.random.Generator,
) -> DigList:
    """A list whose last TOI lies at this quantile of its range, so that few lists span that.

    The last of n uniform numbers has the quantile function u^(1/n), and the rest lie evenly below.
    """
    found_share = last_at ** (1 / n_toi) * np.append(1, rng.random(n_toi - 1))
    of_toi = np.interp(found_share, prospect.curve.tpf, prospect.curve.fpf)
    of_clutter = prospect.shifted((np.arange(n_clutter) + 0.5) / n_clutter, -luck)
    fpf = np.append(of_toi, of_clutter)
    order = np.argsort(fpf, kind="stable")
    truth = DigList.of(order < n_toi)
    if prospect.seeds is None:
        return truth
    share = prospect.seeds.share_left(fpf[order])
    return replace(truth, synthetic_share=share, real_items=TAKEN_AS_CONFIRMED)


def _dug_in_order(truth: DigList, clutter_scale: float, rng: np.random.Generator) -> Bools:
    """To the verdict and past its clean run, and on to any TOI that validation digs then find."""
    least_length = 0
    while True:
        dug = replay_verdict(
            Truth(truth),
            USUAL.goal,
            USUAL.confidence,
            clean_digs=round(USUAL.clean_digs / clutter_scale),
            least_length=least_length,
        )
        sample = rng.permutation(np.flatnonzero(~dug))[
            : round(USUAL.validation_digs / clutter_scale)
        ]
        if not truth.toi[sample].any():
            return dug
        least_length = int(sample[truth.toi[sample]].max()) + 1
