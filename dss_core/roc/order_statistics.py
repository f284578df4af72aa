"""The binormal model seen rank by rank (SERDP MR-2226, Appendix A, eq. 8 to 14)."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_expit, logit, ndtr

from dss_core.arrays import Floats, as_labels
from dss_core.roc.binormal import BinormalFit, fit_binormal

_SPAN = np.linspace(-9, 9, 37)  # quadrature nodes, in standard deviations of a rank's quantile
_SCORES = np.sinh(np.linspace(-3, 3, 1201)) * 0.85  # standard scores to +-8.5, densest at 0
_A_LIMIT, _B_LIMITS = 20.0, (0.05, 10.0)


class _RankIntegral:
    """Eq. 8 for lists of one length.

    The pooled quantile u of rank i is Beta(i, N + 1 - i) whatever a and b are, so the nodes
    and weights are fixed. The result is smooth in i, so it is computed at anchor ranks a third
    of a standard deviation apart: O(sqrt N) of them.
    """

    def __init__(self, n: int, toi_share: float) -> None:
        self.n, self.toi_share = n, toi_share
        angles = np.linspace(0, np.pi / 2, int(10 * np.sqrt(n)))
        self.anchors = np.unique(np.rint(1 + (n - 1) * np.sin(angles) ** 2))
        ahead, behind = self.anchors[:, None], n + 1 - self.anchors[:, None]
        self.nodes = np.log(ahead / behind) + _SPAN * np.sqrt(1 / ahead + 1 / behind)
        log_weights = ahead * log_expit(self.nodes) + behind * log_expit(-self.nodes)
        self.weights = np.exp(log_weights - log_weights.max(axis=1, keepdims=True))
        self.weights /= self.weights.sum(axis=1, keepdims=True)

    def at_anchors(self, a: float, b: float) -> Floats:
        """P(TOI | rank), with clutter scores N(0, 1) and TOI scores N(-a/b, 1/b^2)."""
        x = np.sort(np.append(_SCORES, (_SCORES - a) / b))
        y, share = a + b * x, self.toi_share
        below = (1 - share) * ndtr(x) + share * ndtr(y)
        above = (1 - share) * ndtr(-x) + share * ndtr(-y)
        posterior = expit(logit(share) + np.log(b) + (x**2 - y**2) / 2)  # eq. 7
        at_nodes = np.interp(self.nodes, np.log(below / above), posterior)
        return np.asarray(np.clip(np.einsum("ij,ij->i", self.weights, at_nodes), 1e-100, 1 - 1e-12))

    def spread(self, ranks: ArrayLike) -> Floats:
        """Share each rank between the two anchors beside it."""
        place = np.interp(np.asarray(ranks, float), self.anchors, np.arange(len(self.anchors)))
        low, size = place.astype(int), len(self.anchors)
        near = np.bincount(low, 1 - (place - low), size)
        return np.asarray(near + np.bincount(low + 1, place - low, size + 1)[:size], float)


def toi_probability_by_rank(a: float, b: float, n_toi: int, n_clutter: int) -> Floats:
    """Eq. 8: the chance that each rank, 1 to N, holds a TOI."""
    n = n_toi + n_clutter
    integral = _RankIntegral(n, n_toi / n)
    log_odds = logit(integral.at_anchors(a, b))
    return np.asarray(expit(np.interp(np.arange(1, n + 1), integral.anchors, log_odds)))


def false_alarm_distribution(a: float, b: float, n_toi: int, n_clutter: int) -> Floats:
    """Eq. 13, normalised: the chance that 0, 1, ... n_clutter items precede the last TOI."""
    p = toi_probability_by_rank(a, b, n_toi, n_clutter)[n_toi - 1 :]
    log_clean_after = np.append(np.cumsum(np.log1p(-p[:0:-1]))[::-1], 0)
    log_mass = np.log(p) + log_clean_after
    mass = np.exp(log_mass - log_mass.max())
    return np.asarray(mass / mass.sum())


def fit_binormal_order_statistics(
    labels: ArrayLike, start: BinormalFit | None = None
) -> BinormalFit:
    """Maximise eq. 11 by Fisher scoring, starting from the fit by runs.

    The likelihood multiplies marginals, so the covariance understates the true spread.
    """
    is_toi = as_labels(labels)
    start = start or fit_binormal(is_toi)
    failed = BinormalFit("order statistics", start.n_toi, start.n_clutter, reason=start.reason)
    if not start.exists:
        return failed
    integral = _RankIntegral(len(is_toi), is_toi.mean())
    toi = integral.spread(np.flatnonzero(is_toi) + 1)
    clutter = integral.spread(np.flatnonzero(~is_toi) + 1)

    def evaluate(theta: Floats) -> tuple[float, Floats]:
        p = integral.at_anchors(theta[0], np.exp(theta[1]))
        return float(toi @ np.log(p) + clutter @ np.log1p(-p)), p

    a, b, _ = start.estimate()
    theta = np.array([a, np.log(b)])
    log_likelihood, p = evaluate(theta)
    for _ in range(100):
        a, b = float(theta[0]), float(np.exp(theta[1]))
        if abs(a) > _A_LIMIT or not _B_LIMITS[0] < b < _B_LIMITS[1]:
            break
        slopes = (
            np.array([logit(evaluate(theta + h)[1]) - logit(p) for h in 1e-4 * np.eye(2)]) / 1e-4
        )
        score = slopes @ (toi - (toi + clutter) * p)
        information = (slopes * (toi + clutter) * p * (1 - p)) @ slopes.T
        if np.linalg.cond(information) > 1e10:
            break
        step = np.linalg.solve(information, score)
        step /= max(1, np.abs(step).max())
        for _ in range(12):
            trial, trial_p = evaluate(theta + step)
            if trial > log_likelihood:
                break
            step /= 2
        if trial - log_likelihood < 1e-6:
            covariance = np.linalg.inv(information) * np.outer([1, b], [1, b])
            return replace(failed, a=a, b=b, covariance=covariance, log_likelihood=log_likelihood)
        theta, log_likelihood, p = theta + step, trial, trial_p
    return replace(failed, reason="its likelihood keeps rising towards a degenerate curve")
