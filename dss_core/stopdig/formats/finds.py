"""What the field says that it recovered: each item, its depth and place, and its hole."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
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
_DATE_FORMATS = (
    "%Y-%m-%d", "%Y/%m/%d", "%m/%d/%Y", "%d/%m/%Y", "%m/%d/%y", "%d/%m/%y", "%d.%m.%Y", "%d-%b-%y",
    "%d-%b-%Y", "%d %b %Y", "%b %d, %Y",
)  # fmt: skip
_TIME_OF_DAY = re.compile(r"[ T]\d+:.*")


def digs_in(
    table: Table,
    file: FileLayout,
    rows: Ints,
    *,
    number: int,
    is_watched: Bools,
    was_dug: Bools,
    notes: list[str],
) -> Iterator[Dug]:
    """The rows that report a TOI, and all those of a hole that may be unresolved.

    Parameters
    ----------
    rows : the list's row for each of this table's.
    number : of the file, counted from the list.
    is_watched : the list's rows whose holes may be unresolved. An uncleared one is marked here.
    was_dug : those that an earlier file has settled, which a row with no result may still speak of.
    """
    meanings = file.finds(table)
    held = np.select([(meanings == each).any(axis=0) for each in _HELD], [*_HELD.values()], "")
    held[file.meanings(table, "dug") == "not-dug"] = ""
    cleared = np.full(len(rows), None)
    for header in file.describing.get(CLEARED, ())[:1]:
        said = {value: vocabulary.says_cleared(value) for value in {*table.columns[header]}}
        cleared[:] = [said[value] for value in table.columns[header]]
    is_of_a_dig = (held != "") | was_dug[rows]
    is_watched[rows[is_of_a_dig & (cleared == False)]] = True  # noqa: E712  (it may also be None)
    is_wanted = np.isin(held, ("munition", "seed")) | (is_of_a_dig & is_watched[rows])
    if not (wanted := np.flatnonzero(is_wanted).tolist()):
        return

    def headers(what: str) -> list[str]:
        return file.describing.get(what, [])

    days = _days_of(table.columns[headers(DATE)[0]]) if headers(DATE) else {}
    table = table.only(wanted)
    items, results = _joined(table, headers(ITEM)), _joined(table, file.result_columns)
    dates, whys = _joined(table, headers(DATE)[:1]), table.columns.get(REASON_COLUMN)
    depths, eastings, northings = (
        _lengths(table, headers(what), notes) for what in (DEPTH, EASTING, NORTHING)
    )
    for i, at in enumerate(wanted):
        yield Dug(
            row=int(rows[at]),
            file=number,
            held=held[at].item(),
            item=items[i],
            result=results[i],
            depth_m=abs(depths[i][0]),
            unread_depth=depths[i][1],
            place_m=(eastings[i][0], northings[i][0]),
            is_cleared=cleared[at],
            days=days.get(dates[i], frozenset()),
            was_asked_for=whys is not None and whys[i].startswith(UNRESOLVED),
        )


def _joined(table: Table, headers: Sequence[str]) -> list[str]:
    columns = [table.columns[each] for each in headers] or [[""] * len(table.row_numbers)]
    return ["; ".join(dict.fromkeys(filter(None, row))) for row in zip(*columns, strict=True)]


def _lengths(table: Table, headers: Sequence[str], notes: list[str]) -> list[tuple[float, str]]:
    """For each row, metres; or NaN and the cell that could not be read, which costs only itself."""
    if not headers:
        return [(np.nan, "")] * len(table.row_numbers)
    try:
        return [(each, "") for each in read_metres(table, headers[0]).tolist()]
    except InputError as error:
        notes.append(f"Not all of '{headers[0]}' is used. {error}")
    found = []
    for row, cell in enumerate(table.columns[headers[0]]):
        try:
            found.append((read_metres(table.only([row]), headers[0]).item(), ""))
        except InputError:
            found.append((np.nan, cell))
    return found


def _days_of(cells: Sequence[str]) -> dict[str, frozenset[date]]:
    """The day that each cell means, in each of the formats that read most of the column."""

    def read_as(form: str) -> Iterator[tuple[str, date]]:
        for cell in {*cells}:
            with suppress(ValueError):
                yield cell, datetime.strptime(_TIME_OF_DAY.sub("", cell), form).date()

    readings = [dict(read_as(form)) for form in _DATE_FORMATS]
    best = [each for each in readings if len(each) == max(map(len, readings))]
    return {cell: frozenset(each[cell] for each in best if cell in each) for cell in best[0]}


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
