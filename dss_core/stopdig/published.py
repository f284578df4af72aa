"""Test 1 and Test 2 of SERDP MR-2226, Appendix A. Both assume that all undug is clutter."""

from dataclasses import dataclass

import numpy as np

from dss_core.arrays import Bools, Floats
from dss_core.roc.binormal import BinormalFit
from dss_core.roc.empirical import clutter_before
from dss_core.roc.order_statistics import false_alarm_distribution

MIN_CORRELATION = 0.95


@dataclass(frozen=True)
class PublishedTests:
    """The tests for one fit. Where they do not apply, `withheld` says why."""

    fit: BinormalFit
    correlation: float | None = None
    withheld: str | None = None
    false_alarms: Floats | None = None  # P(0, 1, ... clutter items precede the last TOI)

    def critical_clutter(self, confidence: float) -> tuple[int, int] | None:
        """How many clutter items each test asks to see dug."""
        if self.false_alarms is None:
            return None
        n = self.fit.n_clutter
        test1 = min(int(np.searchsorted(np.cumsum(self.false_alarms), confidence)), n)
        lower, _ = self.fit.band(np.arange(n) / n, confidence)
        reached = np.flatnonzero(lower >= 1 - 1 / self.fit.n_toi)
        return test1, int(reached[0]) if len(reached) else n


def published_tests(labels: Bools, fit: BinormalFit) -> PublishedTests:
    """`labels` is the whole list with undug anomalies as clutter, and `fit` was made from it."""
    if not fit.exists:
        return PublishedTests(fit, withheld=f"the binormal fit does not exist, as {fit.reason}")
    dug = np.arange(fit.n_clutter + 2)
    observed = np.searchsorted(clutter_before(labels), dug) / fit.n_toi
    correlation = float(np.corrcoef(observed, fit.tpf(dug / dug[-1]))[0, 1])
    if correlation < MIN_CORRELATION:
        reason = (
            "the fitted ROC correlates with the observed one at "
            f"{np.floor(correlation * 1e3) / 1e3}, "
            f"below the {MIN_CORRELATION} that the tests require"
        )
        return PublishedTests(fit, correlation, reason)
    a, b, _ = fit.estimate()
    return PublishedTests(
        fit, correlation, None, false_alarm_distribution(a, b, fit.n_toi, fit.n_clutter)
    )
