"""The ROC that a ranked list traces."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dss_core.arrays import Bools, Floats, Ints, as_labels


@dataclass(frozen=True)
class EmpiricalRoc:
    """Corners of the curve as running counts, starting from (0, 0)."""

    clutter: Ints
    toi: Ints

    @property
    def fpf(self) -> Floats:
        return self.clutter / max(self.clutter[-1], 1)

    @property
    def tpf(self) -> Floats:
        return self.toi / max(self.toi[-1], 1)

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.tpf, self.fpf))

    @classmethod
    def from_counts(cls, negatives: ArrayLike, positives: ArrayLike) -> "EmpiricalRoc":
        return cls(np.append(0, np.cumsum(negatives)), np.append(0, np.cumsum(positives)))


def run_counts(labels: Bools) -> tuple[Ints, Ints]:
    """Clutter and TOI counts in each run of equal labels."""
    starts = np.flatnonzero(np.diff(labels, prepend=~labels[:1]))
    lengths = np.diff(starts, append=len(labels))
    return lengths * ~labels[starts], lengths * labels[starts]


def empirical_roc(labels: ArrayLike) -> EmpiricalRoc:
    return EmpiricalRoc.from_counts(*run_counts(as_labels(labels)))


def clutter_before(labels: Bools) -> Ints:
    """For each TOI, the number of clutter items ranked ahead of it."""
    positions = np.flatnonzero(labels)
    return positions - np.arange(len(positions))
