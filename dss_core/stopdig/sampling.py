"""Compliance sampling: what random digs prove with no model (Hathaway et al. 2009)."""

from bisect import bisect_left
from dataclasses import dataclass
from hashlib import sha256

import numpy as np
from scipy.special import gammaln

from dss_core.arrays import Floats, Ints
from dss_core.errors import InputError, check_confidence
from dss_core.stopdig.dig_list import DigList, id_key


def log_choose(n: int, k: Ints | int) -> Floats:
    return np.asarray(gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1))


def _rules_out(pool: int, n_toi: int, sample: int, found: int, confidence: float) -> bool:
    """Whether finding `found` or fewer would be rare if the pool held `n_toi`."""
    x = np.arange(max(0, sample + n_toi - pool), min(found, n_toi, sample) + 1)
    log_mass = (
        log_choose(n_toi, x) + log_choose(pool - n_toi, sample - x) - log_choose(pool, sample)
    )
    return bool(np.exp(log_mass).sum() <= (1 - confidence) * (1 + 1e-8))


def compliance_sample_size(pool: int, n_toi: int, confidence: float = 0.95) -> int:
    """The least random sample of a pool that finds one of its `n_toi` with this confidence."""
    check_confidence(confidence)
    if not 1 <= n_toi <= pool:
        raise InputError(f"n_toi is {n_toi}; give a number from 1 to the pool's {pool}.")
    return bisect_left(range(pool), True, key=lambda n: _rules_out(pool, n_toi, n, 0, confidence))


def compliance_bound(pool: int, sample: int, confidence: float = 0.95, *, found: int = 0) -> int:
    """The exact upper bound on the TOI in a pool, after `found` turned up in a random sample."""
    check_confidence(confidence)
    if not 0 <= found <= sample <= pool:
        raise InputError(
            f"Need 0 <= found <= sample <= pool, but got {found}, {sample} and {pool}."
        )
    counts = range(pool + 1)
    return (
        bisect_left(counts, True, key=lambda v: _rules_out(pool, v, sample, found, confidence)) - 1
    )


@dataclass(frozen=True)
class ValidationDraw:
    """A random sample of the anomalies ranked after `after_rank`, fixed by the regulator's seed."""

    seed: str
    after_rank: int
    size: int = 200

    def __post_init__(self) -> None:
        if not self.seed.strip():
            raise InputError("The validation seed is empty; give any word or number.", field="seed")
        if self.size < 1 or self.after_rank < 0:
            raise InputError("A validation sample needs a size above 0, and a rank of 0 or more.")

    def pool(self, digs: DigList) -> Ints:
        return np.flatnonzero(digs.ranked & (digs.rank > self.after_rank))

    def sample(self, digs: DigList) -> Ints:
        """The entries with the lowest SHA-256 of 'seed:ID'. Results and row order play no part."""
        seed = self.seed.strip()

        def ticket(entry: int) -> tuple[bytes, str]:
            name = digs.ids[entry]
            return sha256(f"{seed}:{id_key(name)}".encode()).digest(), name

        return np.sort(
            np.array(sorted(self.pool(digs).tolist(), key=ticket)[: self.size], np.int64)
        )


@dataclass(frozen=True)
class ValidationResult:
    draw: ValidationDraw
    pool: int
    sample: Ints
    n_clean: int
    toi_ids: list[str]
    n_unknown: int
    most_left: int  # upper bound on TOI among the pool's undug anomalies


def validation_result(digs: DigList, draw: ValidationDraw, confidence: float) -> ValidationResult:
    """Only drawn anomalies count. One that was drawn but not dug counts as a TOI."""
    pool, sample = draw.pool(digs), draw.sample(digs)
    toi_ids = [digs.ids[entry] for entry in sample[digs.toi[sample]]]
    n_unknown = int(np.sum(~digs.dug[sample]))
    not_clean = len(toi_ids) + n_unknown
    bound = compliance_bound(len(pool), len(sample), confidence, found=not_clean) - len(toi_ids)
    most_left = min(bound, int(np.sum(~digs.dug[pool])))
    return ValidationResult(
        draw, len(pool), sample, len(sample) - not_clean, toi_ids, n_unknown, most_left
    )
