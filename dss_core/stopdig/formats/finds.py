"""What the field says that it recovered: each item, its depth and place, and its hole."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from dss_core.arrays import Bools, Ints
from dss_core.emi.munition_types import foreign_types_in, known_type
from dss_core.errors import InputError
from dss_core.stopdig.formats import vocabulary
from dss_core.stopdig.formats.choices import CLEARED, DATE, DEPTH, EASTING, ITEM, NORTHING
from dss_core.stopdig.formats.understood import REASON_COLUMN, UNRESOLVED, FileLayout
from dss_core.stopdig.holes import Dug
from dss_core.stopdig.usability import Find
from dss_core.tables.numbers import read_metres
from dss_core.tables.reading import Table

_HELD = {"toi": "munition", "seed": "seed", "clutter": "clutter", "empty": "empty"}  # in precedence


def digs_in(
    table: Table, file: FileLayout, rows: Ints, *, number: int, is_watched: Bools, notes: list[str]
) -> Iterator[Dug]:
    """The rows that report a TOI, and all those of a hole that may be unresolved.

    `rows` holds the list's row for each of this table's, and `number` counts the files.
    `is_watched` marks the list's rows of those holes. An uncleared one is marked here.
    """

    def cells(of: Table, headers: Sequence[str]) -> list[str]:
        by_row = zip(
            *(of.columns[each] for each in headers), [""] * len(of.row_numbers), strict=True
        )
        return ["; ".join(dict.fromkeys(filter(None, row))) for row in by_row]

    meanings = file.finds(table)
    held = np.select([(meanings == each).any(axis=0) for each in _HELD], [*_HELD.values()], "")
    held[file.meanings(table, "dug") == "not-dug"] = ""
    cleared = np.full(len(rows), None)
    for header in file.describing.get(CLEARED, ())[:1]:
        said = {value: vocabulary.says_cleared(value) for value in {*table.columns[header]}}
        cleared[:] = [said[value] for value in table.columns[header]]
    is_watched[rows[(cleared == False) & (held != "")]] = True  # noqa: E712  (it may also be None)
    is_toi = np.isin(held, ("munition", "seed"))
    if not (wanted := np.flatnonzero(is_toi | (is_watched[rows] & (held != ""))).tolist()):
        return
    table = table.only(wanted)

    def metres(what: str) -> list[float]:
        """A fault in a column costs only that column."""
        try:
            for header in file.describing.get(what, ()):
                return [*read_metres(table, header).tolist()]
        except InputError as error:
            notes.append(
                f"The recovered {'depths' if what == DEPTH else 'places'} are not used. {error}"
            )
        return [np.nan] * len(wanted)

    items, dates = (cells(table, file.describing.get(what, ())) for what in (ITEM, DATE))
    results, whys = cells(table, file.result_columns), table.columns.get(REASON_COLUMN)
    depths_m, places_m = metres(DEPTH), [*zip(metres(EASTING), metres(NORTHING), strict=True)]
    for i, at in enumerate(wanted):
        yield Dug(
            row=int(rows[at]),
            file=number,
            held=held[at].item(),
            item=items[i],
            result=results[i],
            depth_m=abs(depths_m[i]),
            place_m=places_m[i],
            is_cleared=cleared[at],
            date=dates[i],
            was_asked_for=whys is not None and whys[i].startswith(UNRESOLVED),
        )


def typed(each: Dug, entry: int, library: Sequence[str], planted: Sequence[str]) -> list[Find]:
    """`planted` are the types of the registered seeds at this anomaly, which need no library."""
    kinds, are_foreign = _types_of(each.item, each.result, (*library, *planted))
    return [
        Find(
            entry=entry,
            item=each.item or (each.result if kind else ""),
            depth_m=each.depth_m,
            kind=kind,
            is_foreign=bool(library and are_foreign and each.held != "seed"),
        )
        for kind in kinds
    ]


@lru_cache(1024)
def _types_of(item: str, result: str, known: tuple[str, ...]) -> tuple[Sequence[str], bool]:
    """And whether they are none of those that are known."""
    foreign = foreign_types_in(item=item, result=result, library=known)
    return foreign or [known_type(f"{item}; {result}", known) or ""], bool(foreign)
