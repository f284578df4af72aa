"""The closed forms, against the dense matrices that they stand for."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from dss_core.classify.likelihood import Spread, agreement
from dss_core.classify.seed_curve import synthetic_share


def test_agreement_is_the_normal_density_of_the_log_difference():
    rng, log_time = np.random.default_rng(0), np.linspace(-2, 2, 6)
    spread = Spread(size=0.3, axis=0.2, decay=0.1, rest=0.15)
    templates, curves = np.exp(rng.normal(0, 0.3, (4, 3, 6))), np.exp(rng.normal(0, 0.3, (1, 3, 6)))
    found = agreement(curves, np.full_like(curves, 1e-5), templates, log_time, spread)

    slope = np.tile(log_time, 3)
    covariance = (
        spread.size**2
        + spread.axis**2 * np.kron(np.eye(3), np.ones((6, 6)))
        + spread.decay**2 * np.outer(slope, slope)
        + spread.rest**2 * np.eye(18)
    )
    differences = np.log(curves / templates).reshape(4, 18)
    expected = multivariate_normal(cov=covariance).logpdf(differences) + 9 * np.log(2 * np.pi)
    assert found.log_likelihood[0] == pytest.approx(expected, abs=0.01)


def test_the_share_predicts_a_new_munition():
    """One more draw from the seeds' law lies past the share s with a chance of s at most."""
    rng, n_late = np.random.default_rng(1), 0
    for _ in range(3000):
        anomalies, seeds = rng.normal(0, 1, 200), rng.normal(2, 1, 50)
        anomalies[0] = rng.normal(2, 1)
        n_late += synthetic_share(anomalies, seeds, np.full(50, 1 / 50))[0] <= 0.05
    assert 0.02 < n_late / 3000 < 0.06
