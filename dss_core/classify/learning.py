"""Learning seeds against a site's own anomalies. No score comes from a model that saw it."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module

import numpy as np
from threadpoolctl import threadpool_limits

from dss_core.arrays import Bools, Floats, Ints
from dss_core.runtime.executor import run_briefly

FOLDS = 4
_BINS = 63


@contextmanager
def loading_meanwhile() -> Iterator[None]:
    """Importing scikit-learn takes a second on one core, so do that beside other work."""
    with ThreadPoolExecutor(1) as thread:
        thread.submit(import_module, "sklearn.ensemble")
        yield


def cross_fitted_scores(
    features: Floats, *, is_munition: Bools, weight: Floats, fold: Ints, rng: np.random.Generator
) -> Floats:
    """The log odds of being a munition, for each row of `features`.

    A fold is scored by gradient-boosted trees that were fitted to the other three. A row with no
    weight is scored, but not learnt from.
    """
    # Slow to import, and only ranking needs it.
    from sklearn.ensemble import HistGradientBoostingClassifier  # noqa: PLC0415

    # Given weights, scikit-learn takes several times longer to bin than to fit.
    edges = np.quantile(features, np.arange(1, _BINS) / _BINS, axis=0)
    binned = np.array([*map(np.searchsorted, edges.T, features.T)], float).T
    random_states = rng.integers(2**32, size=FOLDS).tolist()

    def scores_of(held_out: int) -> Floats:
        trees = HistGradientBoostingClassifier(
            max_iter=100,
            max_leaf_nodes=8,
            min_samples_leaf=15,
            l2_regularization=3,
            max_features=0.15,
            max_bins=_BINS,
            early_stopping=False,
            random_state=random_states[held_out],
        )
        taught = (weight > 0) & (fold != held_out)
        with threadpool_limits(1, "openmp"):  # the folds are the parallel work
            trees.fit(binned[taught], is_munition[taught], sample_weight=weight[taught])
            return np.asarray(trees.decision_function(binned[fold == held_out]))

    scores = np.empty(len(features))
    for held_out, found in enumerate(run_briefly(scores_of, range(FOLDS))):
        scores[fold == held_out] = found
    return scores
