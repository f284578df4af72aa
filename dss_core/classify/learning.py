"""Learning seeds against a site's own anomalies. No score comes from a model that saw it."""

import numpy as np
from threadpoolctl import threadpool_limits

from dss_core.arrays import Bools, Floats, Ints
from dss_core.runtime.executor import run_briefly

_FOLDS = 4
_MOST_CLUTTER = 12_000  # anomalies to learn from; more only take longer


def cross_fitted_scores(
    features: Floats, is_clutter: Bools, host: Ints, rng: np.random.Generator
) -> Floats:
    """The log odds of being a munition, for the anomalies and then the seeds.

    `features` has a row for each of those. `is_clutter` marks the anomalies to learn from, which
    are all but the plain matches. Anomalies are dealt into four folds, and each seed goes with its
    `host`. A fold is scored by gradient-boosted trees that were fitted to the other three.
    """
    # Slow to import, and only ranking needs it.
    from sklearn.ensemble import HistGradientBoostingClassifier  # noqa: PLC0415

    n = len(is_clutter)
    fold = rng.permutation(n) % _FOLDS
    fold = np.append(fold, fold[host])
    is_seed = np.arange(len(features)) >= n
    is_taught = np.append(is_clutter, is_seed[n:])
    if n > _MOST_CLUTTER:
        is_taught[:n] &= rng.random(n) < _MOST_CLUTTER / n

    def scores_of(held_out: int) -> Floats:
        trees = HistGradientBoostingClassifier(
            max_iter=100,
            max_leaf_nodes=12,
            min_samples_leaf=15,
            l2_regularization=1,
            max_features=0.3,
            max_bins=63,
            early_stopping=False,
            random_state=held_out,
        )
        taught = is_taught & (fold != held_out)
        with threadpool_limits(1, "openmp"):  # the folds are the parallel work
            trees.fit(features[taught], is_seed[taught])
            return np.asarray(trees.decision_function(features[fold == held_out]))

    scores = np.empty(len(features))
    for held_out, found in enumerate(run_briefly(scores_of, range(_FOLDS))):
        scores[fold == held_out] = found
    return scores
