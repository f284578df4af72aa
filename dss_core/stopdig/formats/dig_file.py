"""From understood tables to a dig list, and from a dig list back to tables for the field."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dss_core.arrays import Bools, Floats, Ints
from dss_core.errors import InputError, name_some
from dss_core.stopdig.dig_list import DigList, Group, Outcome, dig_order, places_of
from dss_core.stopdig.formats.layout import (
    REASON_COLUMN,
    Layout,
    ReadChoices,
    read_dig_table,
    understand,
)
from dss_core.tables.numbers import read_numbers, refuse_cells
from dss_core.tables.reading import Source, Table, plain
from dss_core.tables.writing import table_bytes, to_csv

_OUTCOMES = {"toi": Outcome.TOI, "seed": Outcome.TOI, "clutter": Outcome.CLUTTER}
_GROUPS = {"training": Group.TRAINING, "cannot-analyze": Group.CANNOT_ANALYZE}


@dataclass(frozen=True)
class DigFile:
    """A dig list with the way back to the user's own rows."""

    digs: DigList
    layout: Layout
    rows: Ints  # for each entry of the list, its index in the table
    easting: Floats | None
    northing: Floats | None
    notes: list[str]


def read_dig_list(
    source: Source, results: Sequence[Source] = (), choices: ReadChoices | None = None
) -> tuple[DigFile, Table]:
    """Read a list and any files of results. An open question is an error that names its option."""
    choices = choices or ReadChoices()
    tables = [
        read_dig_table(s, choices.for_file(i).sheet) for i, s in enumerate([source, *results])
    ]
    return build_dig_list(tables, understand(tables, choices)), tables[0]


def build_dig_list(tables: Sequence[Table], layout: Layout) -> DigFile:
    if layout.questions:
        raise InputError("\n".join(f"{q.text} Answer with {q.option}" for q in layout.questions))
    table, columns = tables[0], layout.files[0].columns
    category = _meanings(table, 0, "category", layout)
    group = np.select([category == name for name in _GROUPS], [*_GROUPS.values()], Group.RANKED)
    ranked = group == Group.RANKED
    rank = _ranks(table, layout, ranked)
    ids = _ids(table, columns["id"])
    identity = ids or ["\0".join(row) for row in zip(*table.columns.values(), strict=True)]
    tiebreak = np.argsort(sorted(range(len(rank)), key=identity.__getitem__))
    ids = ids or _stand_in_ids(rank, tiebreak)
    outcome, seed = _outcomes(tables, layout, ids)
    lost_seeds = np.flatnonzero(seed & (outcome == Outcome.CLUTTER))
    outcome[lost_seeds] = Outcome.UNKNOWN
    rows = dig_order(rank, outcome, group, tiebreak)
    names = [ids[row] for row in rows.tolist()]
    marked = rank[category == "dig"]
    stop = int(marked.max()) if len(marked) else None
    digs = DigList(names, rank[rows], outcome[rows], group[rows], seed[rows], stop)

    notes = _notes_on_ranks(rank[ranked], rank[~ranked], layout)
    if len(lost_seeds):
        notes.append(
            f"The seed in {table.rows(lost_seeds)} was not recovered, so it counts as undug."
        )
    easting = northing = None
    if columns["easting"] and columns["northing"]:
        easting = read_numbers(table, columns["easting"])[rows]
        northing = read_numbers(table, columns["northing"])[rows]
        if len(lost := np.sort(rows[np.isnan(easting + northing)])):
            notes.append(f"The site plot leaves out {table.rows(lost)}: no usable coordinates.")
    return DigFile(digs, layout, rows, easting, northing, notes)


def field_sheet(
    name: str, file: DigFile, table: Table, entries: Ints, reasons: Sequence[str]
) -> bytes:
    """The user's own rows for some entries, as a file that can be filled in and read back."""
    rows, known = file.rows[entries].tolist(), file.layout.files[0].columns
    columns = {title: [cells[row] for row in rows] for title, cells in table.columns.items()}
    if known["id"] is None:
        columns = {"target_id": [file.digs.ids[entry] for entry in entries], **columns}
    if known["result"] is None:
        columns.setdefault("result", [""] * len(rows))
    columns.setdefault(REASON_COLUMN, list(reasons))
    return table_bytes(name, columns, [known["id"] or "target_id"])


def template() -> bytes:
    return to_csv(
        {
            "target_id": ["A-017", "A-102", "A-044", "A-009", "A-131", "A-076", "A-058"],
            "rank": ["", "", 1, 2, 3, 4, 5],
            "category": ["training", "cannot analyze", "dig", "dig", "dig", "dig", "do not dig"],
            "easting": [512010.4, 512044.9, 512031.2, 512078.5, 512019.7, 512066.1, 512052.8],
            "northing": [4301020.1, 4301075.3, 4301042.6, 4301011.9, 4301088.4, 4301057.2, 4301033],
            "result": ["clutter", "clutter", "TOI", "seed", "inaccessible", "clutter", ""],
        }
    )


def _meanings(table: Table, index: int, role: str, layout: Layout) -> np.ndarray:
    """The meaning of each row's cell for a role, or '' throughout if there is no such column."""
    column = layout.files[index].columns.get(role)
    if column is None:
        return np.full(len(table.row_numbers), "")
    values = [value for value in layout.values if (value.file, value.role) == (index, role)]
    codes = {value.value: code for code, value in enumerate(values)}
    return np.array([value.meaning for value in values])[[codes[c] for c in table.columns[column]]]


def _ranks(table: Table, layout: Layout, ranked: Bools) -> Ints:
    columns = layout.files[0].columns
    if column := columns["rank"]:
        rank = read_numbers(table, column, whole=True)
        usable = (rank >= 0) & (rank < 1e15) & (rank == np.round(rank))
        refuse_cells(table, column, ranked & ~usable, "a whole number, zero or more")
        return np.where(usable, rank, 0).astype(np.int64)
    column = str(columns["score"])
    score = read_numbers(table, column) * (-1 if layout.toi_score == "high" else 1)
    refuse_cells(table, column, ranked & np.isnan(score), "a number")
    return np.where(ranked, np.searchsorted(np.sort(score[ranked]), score) + 1, 0)


def _ids(table: Table, column: str | None) -> list[str] | None:
    if column is None:
        return None
    ids = table.columns[column]
    if not all(ids):
        refuse_cells(table, column, np.array([not name for name in ids]), "an ID")
    if plain(ids[-1]) in ("total", "totals", "grand total", "sum"):
        raise InputError(f"{table.name}, {table.rows([-1])} is a row of totals. Delete it.")
    if len(set(ids)) < len(ids):
        seen: dict[str, int] = {}
        for row, name in enumerate(ids):
            if seen.setdefault(name, row) != row:
                raise InputError(
                    f"{table.name} has the ID '{name}' twice, in {table.rows([seen[name], row])}. "
                    "Give each anomaly one row; several finds in one hole go in a file of results."
                )
    return ids


def _stand_in_ids(rank: Ints, tiebreak: Ints) -> list[str]:
    """Without an ID column an anomaly goes by its rank, numbered further within a tie."""
    order = np.lexsort((tiebreak, rank))
    within = np.empty_like(rank)
    within[order] = np.arange(len(rank)) - np.searchsorted(rank[order], rank[order])
    return [
        f"rank-{r}/{w + 1}" if w else f"rank-{r}"
        for r, w in zip(rank.tolist(), within.tolist(), strict=True)
    ]


def _outcomes(tables: Sequence[Table], layout: Layout, ids: list[str]) -> tuple[Ints, Bools]:
    """A hole with any TOI in it is a TOI, and a seed only if no munition shared the hole."""
    outcome = np.zeros(len(ids), np.int64)
    seed, real = np.zeros((2, len(ids)), bool)
    for index, table in enumerate(tables):
        rows = _join(table, layout, index, ids) if index else np.arange(len(ids))
        result = _meanings(table, index, "result", layout)
        found = np.select([result == name for name in _OUTCOMES], [*_OUTCOMES.values()], 0)
        columns = layout.files[index].columns
        if columns["dug"]:
            undug = _meanings(table, index, "dug", layout) == "not-dug"
            refuse_cells(
                table, columns["dug"], undug & (found == Outcome.TOI), "a yes beside a TOI"
            )
            found[undug] = Outcome.UNKNOWN
        if index:  # clutter in a hole does not settle another find there that is still pending
            pending = (result == "unknown") & np.array(
                [*map(bool, table.columns[str(columns["result"])])]
            )
            found[(found == Outcome.CLUTTER) & np.isin(rows, rows[pending])] = Outcome.UNKNOWN
        flagged = _meanings(table, index, "seed", layout) == "seed"
        np.maximum.at(outcome, rows, found)
        seed[rows[flagged | (result == "seed")]] = True
        real[np.intersect1d(rows[(result == "toi") & ~flagged], rows[result == "seed"])] = True
    return outcome, seed & ~real


def _join(table: Table, layout: Layout, index: int, ids: list[str]) -> Ints:
    names = table.columns[str(layout.files[index].columns["id"])]
    rows = places_of(names, ids)
    if len(lost := np.flatnonzero(rows < 0)):
        raise InputError(
            f"{table.name}, {table.rows(lost)}: no single anomaly in {layout.files[0].name} has "
            f"the ID {name_some([repr(names[i]) for i in lost])}."
        )
    return rows


def _notes_on_ranks(rank: Ints, unranked: Ints, layout: Layout) -> list[str]:
    notes = []
    distinct, counts = np.unique(rank, return_counts=True)
    if tied := int(counts[counts > 1].sum()):
        notes.append(
            f"{tied:,} anomalies share a rank. Their TOI are spread evenly within each tie."
        )
    if len(rank) and not layout.ordered_by_score:
        absent = int(distinct[-1]) - len(rank) - np.count_nonzero(unranked)
        if absent > 0:
            notes.append(
                f"Ranks run to {distinct[-1]:,}, but the file has {len(rank):,} ranked rows. "
                "Anomalies that are not in the file are not assessed."
            )
    return notes
