"""Whether real items have confirmed a list's synthetic seeds.

A synthetic seed is made by our own model. If the data or the library are wrong, real munitions are
spoilt and the seeds are not, so the seeds promise more than before. Only a real item can show that.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

Kind = Literal["find", "planted seed", "known item"]
Lack = Literal["too few", "none of the smallest", "most fail", "undersized"]

# The share of the synthetic seeds that a control must rank ahead of: if it matches plainly, and
# if only its name vouches for it.
LEAST_SHARE_IF_PLAIN, LEAST_SHARE = 0.005, 0.1
_ENOUGH = 2  # controls; one whose name is known counts twice, as it cannot have matched by chance
_LEAST_PASSING, _FEWEST_TO_FAIL = 1 / 3, 3  # of the real items, once there are so many
_UNDERSIZED, _SIZE_ERROR = 0.2, 0.3  # in ln L: what the seeds allow for, and that of one item
_UNDERSIZED_IF_LONG = 0.4  # a long munition close under the sensor is fitted smaller than it is


@dataclass(frozen=True)
class KnownItem:
    """A sounding over a known item, such as one of a verification strip, as it was ranked."""

    id: str
    item: str
    best_match: str
    match_size: float | None  # its size over its best match's; None unless that match is plain
    share: float  # of the synthetic seeds that rank after it


@dataclass(frozen=True)
class RealItem:
    id: str
    kind: Kind
    entry: int | None  # of the list; None for a known item
    is_control: bool  # the ranking took it for what it is
    is_smallest: bool  # of the smallest size claimed
    is_named: bool
    match_size: float | None

    def counts(self, scale_doubt: str) -> bool:
        """If the library's scale is in doubt, a munition may have matched a smaller by accident."""
        return self.is_control and (not scale_doubt or (self.is_named and bool(self.match_size)))


# For a simulated list that is taken to be sound.
TAKEN_AS_CONFIRMED = (
    RealItem(
        "", "known item", None, is_control=True, is_smallest=True, is_named=True, match_size=1
    ),
)


@dataclass(frozen=True)
class Controls:
    """What confirms the seeds. A claim stores this."""

    n_real_items: int
    by_kind: dict[Kind, int]  # the controls among them
    n_smallest: int
    size: float | None  # of the plainly matched controls, over the library's
    lack: Lack | None  # None once the seeds are confirmed
    smallest_types: tuple[str, ...]
    scale_doubt: str

    @property
    def n_controls(self) -> int:
        return sum(self.by_kind.values())


def controls_of(
    items: Sequence[RealItem], *, smallest_types: tuple[str, ...], scale_doubt: str
) -> Controls:
    """The seeds are confirmed unless the controls lack something."""
    controls = [each for each in items if each.counts(scale_doubt)]
    smallest = [each for each in controls if each.is_smallest]
    # The dug items are also judged by themselves, so that a strip cannot outvote the ground.
    judged = [each for each in items if each.is_named or not scale_doubt]
    dug = [each for each in judged if each.entry is not None]
    groups = [
        controls,
        smallest,
        *([e for e in group if e.entry is not None] for group in (controls, smallest)),
    ]
    undersized = next(filter(None, map(_size_if_too_small, groups)), None)

    def mostly_fail(group: Sequence[RealItem]) -> bool:
        n_passing = sum(each.counts(scale_doubt) for each in group)
        return len(group) >= _FEWEST_TO_FAIL and n_passing < _LEAST_PASSING * len(group)

    lacks: dict[Lack, bool] = {
        "too few": sum(1 + each.is_named for each in controls) < _ENOUGH,
        "none of the smallest": not smallest,
        "most fail": mostly_fail(judged) or mostly_fail(dug),
        "undersized": undersized is not None,
    }
    kinds = [each.kind for each in controls]
    log_sizes = _log_sizes(controls)
    return Controls(
        n_real_items=len(items),
        by_kind={kind: kinds.count(kind) for kind in sorted({*kinds})},
        n_smallest=len(smallest),
        size=undersized or (float(np.exp(np.mean(log_sizes))) if log_sizes else None),
        lack=next((lack for lack, is_lacking in lacks.items() if is_lacking), None),
        smallest_types=smallest_types,
        scale_doubt=scale_doubt,
    )


def _log_sizes(controls: Sequence[RealItem]) -> list[float]:
    return [np.log(each.match_size) for each in controls if each.match_size]


def _size_if_too_small(controls: Sequence[RealItem]) -> float | None:
    """n controls are too small for the library if their mean ln size < -(a + 0.3 / sqrt(n)).

    The allowance a is 0.2 if all are of the smallest size, and otherwise 0.4.
    """
    if not (log_sizes := _log_sizes(controls)):
        return None
    allowance = _UNDERSIZED if all(each.is_smallest for each in controls) else _UNDERSIZED_IF_LONG
    mean, limit = np.mean(log_sizes), allowance + _SIZE_ERROR / np.sqrt(len(log_sizes))
    return float(np.exp(mean)) if mean < -limit else None
