"""What the field says that it recovered: each find's item and depth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from dss_core.arrays import Ints
from dss_core.errors import InputError
from dss_core.stopdig.formats.understood import FileLayout
from dss_core.stopdig.munition_types import foreign_types_in, known_type
from dss_core.stopdig.usability import Find
from dss_core.tables.numbers import read_metres
from dss_core.tables.reading import Table


@dataclass(frozen=True)
class Recovered:
    """One row that reports a TOI."""

    row: int  # of the list
    item: str
    result: str
    depth_m: float
    is_seed: bool


def recovered_in(
    table: Table, file: FileLayout, rows: Ints, notes: list[str]
) -> Iterator[Recovered]:
    """`rows` holds the list's row for each of this table's. A fault in the depths costs those."""
    meanings = file.finds(table)
    is_munition = (meanings == "toi").any(axis=0)
    reporting = np.flatnonzero(is_munition | (meanings == "seed").any(axis=0)).tolist()
    if not reporting:
        return
    of_toi, depths_m = table.only(reporting), np.full(len(reporting), np.nan)
    try:
        depths_m = np.abs(read_metres(of_toi, file.depth_column)) if file.depth_column else depths_m
    except InputError as error:
        notes.append(f"The recovered depths are not used. {error}")

    def joined(headers: list[str]) -> list[str]:
        if not headers:
            return [""] * len(reporting)
        by_row = zip(*(of_toi.columns[header] for header in headers), strict=True)
        return ["; ".join(dict.fromkeys(filter(None, cells))) for cells in by_row]

    for row, item, result, depth_m, is_seed in zip(
        rows[reporting].tolist(),
        joined(file.item_columns),
        joined(file.result_columns),
        depths_m.tolist(),
        (~is_munition[reporting]).tolist(),
        strict=True,
    ):
        yield Recovered(row=row, item=item, result=result, depth_m=depth_m, is_seed=is_seed)


def typed(
    each: Recovered, entry: int, library: Sequence[str], planted: Sequence[str]
) -> list[Find]:
    """`planted` are the types of the registered seeds at this anomaly, which need no library."""
    kinds, are_foreign = _types_of(each.item, each.result, (*library, *planted))
    return [
        Find(
            entry=entry,
            item=each.item or (each.result if kind else ""),
            depth_m=each.depth_m,
            kind=kind,
            is_foreign=bool(library and are_foreign and not each.is_seed),
        )
        for kind in kinds
    ]


@lru_cache(1024)
def _types_of(item: str, result: str, known: tuple[str, ...]) -> tuple[Sequence[str], bool]:
    """And whether they are none of those that are known."""
    foreign = foreign_types_in(item=item, result=result, library=known)
    return foreign or [known_type(f"{item}; {result}", known) or ""], bool(foreign)
