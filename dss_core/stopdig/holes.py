"""Whether what came out of a hole explains the sounding over it.

If the ranking was sure of a 60mm at 0.37 m, a fragment at 0.05 m does not. To count that hole as
clutter would remove a find, and could raise the confidence.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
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
    held: Literal["munition", "seed", "clutter", "empty", ""]
    item: str
    result: str
    depth_m: float
    unread_depth: str  # a cell that is no number
    place_m: tuple[float, float]  # easting and northing
    is_cleared: bool | None
    days: frozenset[date]  # that its date could mean, since 1/8 may be January or August
    was_asked_for: bool  # it fills in our own sheet, which listed this hole as unresolved

    @property
    def is_toi(self) -> bool:
        return self.held in ("munition", "seed")

    def is_of_a_later_dig(self, other: "Dug") -> bool:
        """A row that only repeats or restates the other one is not."""
        if self.days and other.days and min(self.days) > max(other.days):
            return True
        if self.file <= other.file:
            return False
        has_another_day = bool(self.days and other.days and not self.days & other.days)
        return (
            (has_another_day and max(self.days) > min(other.days))
            or self.was_asked_for > other.was_asked_for
            or self.is_toi > other.is_toi
        )

    def clears(self, uncleared: "Dug") -> bool:
        if self.is_of_a_later_dig(uncleared):
            return self.is_cleared is not False
        is_older = uncleared.is_of_a_later_dig(self)
        return bool(self.is_cleared and self.file > uncleared.file and not is_older)


@dataclass(frozen=True)
class Expected:
    """A munition that the ranking was sure of."""

    item: str
    depth_m: float
    place_m: tuple[float, float]

    def __str__(self) -> str:
        return self.item if isnan(self.depth_m) else f"{self.item} at {self.depth_m:.2f} m"


def why_unresolved(rows: Sequence[Dug], expected: Expected | None, *, is_toi: bool) -> str | None:
    """`rows` are all that were reported of one hole, which now stands as a TOI or as none.

    Any hole must be cleared. One that was expected to hold a munition must also have held
    something that explains it, unless it has been dug again. None if it is resolved.
    """
    faults = []
    standing = [row for row in rows if row.held and row.is_toi == is_toi]
    is_dug_again = any(row.is_of_a_later_dig(first) for row in standing for first in standing)
    if expected and not is_dug_again:
        # The rows that say most are judged, so that a bare "clutter" explains nothing away.
        measured = [row for row in standing if not isnan(row.depth_m)]
        placed = [row for row in standing if not isnan(row.place_m[0])]
        found = [_mismatch(row, expected) for row in measured or placed or standing]
        if any(found) and (all(found) or not (measured or placed)):
            faults.append(f"{expected} was predicted, but {next(filter(None, found))}")
    uncleared = [row for row in rows if row.is_cleared is False]
    if not all(any(row.clears(each) for row in rows) for each in uncleared):
        faults.append("the hole was not cleared")
    return ", and ".join(faults) or None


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
    elif row.unread_depth:
        return f"the depth of “{what}” cannot be read: “{row.unread_depth}”"
    elif (apart_m := dist(row.place_m, expected.place_m)) > _ELSEWHERE_M:
        return f"“{what}” lay {apart_m:,.1f} m away"
    return f"“{what}” lay at {row.depth_m:.2f} m" if is_shallow else None
