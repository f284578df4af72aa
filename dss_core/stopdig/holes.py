"""Whether what came out of a hole explains the sounding over it.

If the ranking was sure of a 60mm at 0.37 m, a fragment at 0.05 m does not. To count that hole as
clutter would remove a find, and could raise the confidence.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import dist, isnan
from typing import Literal

from dss_core.emi.library import nominal_size

_SHALLOWER_M, _SHALLOWER_SHARE = 0.1, 0.35  # than predicted: both must be exceeded
_ELSEWHERE_M = 0.5
_SMALLER = 0.4  # of the predicted munition's size
_SMALL_SCRAP = re.compile(r"\b(nail|wire|foil|staple|screw|bullet|small arms|bottle cap)s?\b", re.I)


@dataclass(frozen=True, kw_only=True)
class Dug:
    """One row of results. What it does not say is empty, NaN or None."""

    row: int  # of the list
    file: int  # counted from the list itself
    held: Literal["munition", "seed", "clutter", "empty"]
    item: str
    result: str
    depth_m: float
    place_m: tuple[float, float]  # easting and northing
    is_cleared: bool | None
    date: str
    was_asked_for: bool  # it fills in our own sheet, which listed this hole as unresolved

    def adds_to(self, earlier: "Dug") -> bool:
        """Whether it tells of another dig, and does not only repeat the earlier row."""
        if self.date and earlier.date and self.date != earlier.date:
            return True
        return self.file > earlier.file and (
            self.was_asked_for > earlier.was_asked_for
            or self.held != earlier.held
            or (self.is_cleared is True and earlier.is_cleared is False)
            or abs(self.depth_m - earlier.depth_m) > 0.02
        )


@dataclass(frozen=True)
class Expected:
    """A munition that the ranking was sure of."""

    item: str
    depth_m: float
    place_m: tuple[float, float]

    def __str__(self) -> str:
        return self.item if isnan(self.depth_m) else f"{self.item} at {self.depth_m:.2f} m"


def why_unresolved(rows: Sequence[Dug], expected: Expected | None) -> str | None:
    """`rows` are all that were reported of one hole, the oldest first. None if it is resolved.

    Any hole must be cleared. One that was expected to hold a munition must also have held
    something that explains it, unless it has been dug again.
    """
    first_dig = [row for row in rows if not row.adds_to(rows[0])]
    later_digs = [row for row in rows if row.adds_to(rows[0])]
    stated = [row for row in later_digs or first_dig if row.is_cleared is not None]
    is_uncleared = any(not row.is_cleared for row in stated if not stated[-1].adds_to(row))

    faults = []
    if expected and not later_digs:
        # A row that only repeats the result, with less detail, explains nothing.
        found = [_mismatch(row, expected) for row in first_dig if row.file == rows[0].file]
        faults += [f"{expected} was predicted, but {found[0]}"] if all(found) else []
    return ", and ".join([*faults, *["the hole was not cleared"] * is_uncleared]) or None


def _mismatch(row: Dug, expected: Expected) -> str | None:
    if row.held == "empty":
        return "nothing was found"
    too_shallow_by_m = expected.depth_m - row.depth_m
    is_shallow = too_shallow_by_m > max(_SHALLOWER_M, _SHALLOWER_SHARE * expected.depth_m)
    what = row.item or row.result
    if row.held != "clutter":
        found, due = nominal_size(row.item), nominal_size(expected.item)
        is_shallow &= bool(found and due and found < _SMALLER * due)
    elif _SMALL_SCRAP.search(what):
        return f"“{what}” is too small to explain it"
    elif (apart_m := dist(row.place_m, expected.place_m)) > _ELSEWHERE_M:
        return f"“{what}” lay {apart_m:,.1f} m away"
    return f"“{what}” lay at {row.depth_m:.2f} m" if is_shallow else None
