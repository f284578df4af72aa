"""The parts that any result is shown in, free of the medium."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from dss_core.arrays import Floats, Ints

Tone = Literal["good", "caution", "bad", "neutral"]
Symbol = Literal["circle", "square", "diamond", "triangle-up", "x"]

# After Okabe and Ito, so that colour-blind readers can tell them apart on light and dark.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY = (
    "#1f83c4", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#8b929b",
)  # fmt: skip
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY)
MOST_POINTS = 1500  # of one series; more only slow the browser


@dataclass(frozen=True)
class Figure:
    label: str
    value: str
    note: str = ""


@dataclass(frozen=True)
class Answer:
    title: str
    text: str
    tone: Tone = "neutral"
    figures: Sequence[Figure] = ()
    warnings: Sequence[str] = ()
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Marked:
    """A table cell with a tone. The text carries the meaning; the colour only repeats it."""

    text: str
    tone: Tone

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Listing:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | Marked]]
    caption: str = ""
    wide: bool = False


@dataclass(frozen=True)
class Axis:
    title: str
    log: bool = False
    percent: bool = False
    limits: tuple[float, float] | None = None


CLUTTER_DUG = Axis("Clutter dug (false positive fraction)", percent=True, limits=(-0.02, 1.02))
TOI_FOUND = Axis("TOI found", percent=True, limits=(0, 1.05))


@dataclass(frozen=True)
class Series:
    """NaN breaks a line. A band lies between `y` and `y2`. Only a name gets a legend entry."""

    kind: Literal[
        "line", "dashed", "faint", "band", "area", "bars", "dots", "points", "labelled", "marker"
    ]
    name: str
    x: ArrayLike
    y: ArrayLike
    color: str = BLUE
    y2: ArrayLike | None = None
    symbol: Symbol = "circle"
    labels: Sequence[str] | None = None


@dataclass(frozen=True)
class Chart:
    title: str
    x: Axis
    y: Axis
    series: list[Series] = field(default_factory=list)
    caption: str = ""
    equal_scale: bool = False
    n_rows: int = 0  # of labelled points, one above another, which need the height
    wide: bool = False


@dataclass(frozen=True)
class Line:
    """Its values in every panel, as (panel, x). NaN breaks it."""

    kind: Literal["line", "dashed", "dots"]
    name: str
    color: str
    y: Floats


@dataclass(frozen=True, kw_only=True)
class Panels:
    """Many small plots that share their axes, which must have limits. A row holds `n_columns`."""

    title: str
    x: Axis
    y: Axis
    at: Floats  # the x of every line
    lines: Sequence[Line]
    n_columns: int
    headings: Sequence[str]  # one for each panel; it may have several lines
    cut_offs: Floats | None = None  # an x to rule in each panel
    is_flagged: Sequence[bool] = ()  # framed in red
    caption: str = ""
    wide: bool = True


Block = Answer | Listing | Chart | Panels
Sections = Sequence[tuple[str, Sequence[Block | str | None]]]  # headings, each with its content


def thin(entries: Ints, most: int = MOST_POINTS) -> Ints:
    """At most this many of the entries, evenly spread, with the first and the last."""
    if len(entries) <= most:
        return entries
    return entries[np.linspace(0, len(entries) - 1, most).astype(int)]


def joined(pieces: Iterable[Floats]) -> Floats:
    """Many lines as one series, with breaks between them."""
    return np.concatenate([np.append(piece, np.nan) for piece in pieces])
