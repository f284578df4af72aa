"""Compliance sampling: what random digs prove with no model (Hathaway et al. 2009)."""

from bisect import bisect_left
from dataclasses import dataclass
from hashlib import sha256

import numpy as np
from scipy.special import gammaln

from dss_core.arrays import Floats, Ints
from dss_core.errors import InputError, check_confidence
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.ids import id_key
from dss_core.stopdig.settings import CONFIDENCE, ValidationDraw


def log_choose(n: int, k: Ints | int) -> Floats:
    return np.asarray(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1))


def _rules_out(*, pool: int, n_toi: int, sample: int, found: int, confidence: float) -> bool:
    """Whether P(X <= found) <= 1 - confidence, for the hypergeometric number X of TOI drawn."""
    x = np.arange(max(0, sample + n_toi - pool), min(found, n_toi, sample) + 1)
    log_mass = (
        log_choose(n_toi, x) + log_choose(pool - n_toi, sample - x) - log_choose(pool, sample)
    )
    return bool(np.exp(log_mass).sum() <= (1 - confidence) * (1 + 1e-8))


def compliance_sample_size(pool: int, n_toi: int, confidence: float = CONFIDENCE) -> int:
    """The least random sample that finds one of `n_toi` TOI among `pool` anomalies.

    That is the least n with C(pool - n_toi, n) / C(pool, n) <= 1 - confidence.

    >>> compliance_sample_size(2000, 20)
    277
    """
    check_confidence(confidence)
    if not 1 <= n_toi <= pool:
        raise InputError(f"n_toi is {n_toi}; give a number from 1 to the pool's {pool}.")

    def is_enough(sample: int) -> bool:
        return _rules_out(pool=pool, n_toi=n_toi, sample=sample, found=0, confidence=confidence)

    return bisect_left(range(pool), True, key=is_enough)


def compliance_bound(
    pool: int, sample: int, confidence: float = CONFIDENCE, *, found: int = 0
) -> int:
    """The exact upper bound on the TOI among `pool` anomalies, once `sample` are dug at random.

    That is the greatest number of TOI for which `found` or fewer would turn up in the sample
    with a probability above 1 - confidence.

    >>> compliance_bound(2000, 200)
    28
    """
    check_confidence(confidence)
    if not 0 <= found <= sample <= pool:
        raise InputError(
            f"Need 0 <= found <= sample <= pool, but got {found}, {sample} and {pool}."
        )

    def is_too_many(n_toi: int) -> bool:
        return _rules_out(pool=pool, n_toi=n_toi, sample=sample, found=found, confidence=confidence)

    return bisect_left(range(pool + 1), True, key=is_too_many) - 1


def validation_pool(digs: DigList, draw: ValidationDraw) -> Ints:
    return np.flatnonzero(digs.ranked & (digs.rank > draw.after_rank))


def validation_sample(digs: DigList, draw: ValidationDraw) -> Ints:
    """The entries of the pool with the lowest SHA-256 of 'seed:ID', in list order.

    Row order plays no part. A dig that found nothing proves nothing, so each brings in one more.
    """
    seed = draw.seed.strip()

    def ticket(entry: int) -> tuple[bytes, str]:
        name = digs.ids[entry]
        return sha256(f"{seed}:{id_key(name)}".encode()).digest(), name

    by_ticket = np.array(sorted(validation_pool(digs, draw).tolist(), key=ticket), np.int64)
    n_counted = np.cumsum(~digs.empty[by_ticket])
    return np.sort(by_ticket[: np.searchsorted(n_counted, draw.size) + 1])


@dataclass(frozen=True)
class ValidationResult:
    draw: ValidationDraw
    pool: int
    sample: Ints
    n_clean: int
    n_empty: int
    toi_ids: list[str]
    n_unknown: int
    most_left: int  # upper bound on TOI among the pool's undug anomalies


def validation_result(digs: DigList, draw: ValidationDraw, confidence: float) -> ValidationResult:
    """Only drawn anomalies count, less the empty holes. One with no result counts as a TOI."""
    pool, sample = validation_pool(digs, draw), validation_sample(digs, draw)
    toi_ids = [digs.ids[entry] for entry in sample[digs.toi[sample]]]
    n_unknown, n_empty = int(np.sum(~digs.dug[sample])), int(np.sum(digs.empty[sample]))
    most_in_pool = compliance_bound(
        len(pool) - n_empty, len(sample) - n_empty, confidence, found=len(toi_ids) + n_unknown
    )
    return ValidationResult(
        draw=draw,
        pool=len(pool),
        sample=sample,
        n_clean=int(np.sum(digs.clean[sample])),
        n_empty=n_empty,
        toi_ids=toi_ids,
        n_unknown=n_unknown,
        most_left=min(most_in_pool - len(toi_ids), int(np.sum(~digs.dug[pool]))),
    )
