"""Tables for the field, which are filled in and read back."""

from collections.abc import Sequence

import numpy as np

from dss_core.arrays import Ints
from dss_core.stopdig.assessment import Assessment
from dss_core.stopdig.dig_list import DigList, Group
from dss_core.stopdig.formats import evidence, vocabulary
from dss_core.stopdig.formats.dig_file import DigFile
from dss_core.stopdig.formats.predictions import OF_THE_RANKING, prediction_headers
from dss_core.stopdig.formats.understood import REASON_COLUMN, UNRESOLVED
from dss_core.tables.writing import table_bytes, to_csv

FOUND_ITEM, FOUND_DEPTH, HOLE_CLEARED = "found_item", "found_depth_m", "hole_cleared"


def reasons_to_dig(digs: DigList, result: Assessment) -> list[str]:
    """Why each of the next digs is asked for."""
    entries = result.next_digs
    group = digs.group[entries]
    cases = {
        "training": group == Group.TRAINING,
        "cannot analyze": group == Group.CANNOT_ANALYZE,
        "seed": digs.seed[entries],
        "gap": digs.rank[entries] <= result.claim.stop_rank,
    }
    usual = np.select([*cases.values()], [*cases], "next in rank").tolist()
    return [
        f"{UNRESOLVED}: {why}" if (why := digs.unresolved.get(digs.ids[entry])) else reason
        for entry, reason in zip(entries.tolist(), usual, strict=True)
    ]


def sheet_columns(
    file: DigFile, digs: DigList, entries: Ints, reasons: Sequence[str]
) -> dict[str, list[object]]:
    """The user's own rows for some entries, with an ID, a rank, and one column for the result.

    Whatever else in the list speaks of digging is left out, so that nothing in a row that has
    yet to be dug can be read back as its result.
    """
    listed, table = file.layout.files[0], file.table
    rows, n_rows = file.rows[entries].tolist(), len(table.row_numbers)
    id_header, rank_header, result_header = (
        listed.columns[role] or usual
        for role, usual in (("id", "target_id"), ("rank", "rank"), ("result", "result"))
    )
    of_digging = {listed.columns["dug"], *listed.result_columns, *listed.lookalikes} | {
        header for header in table.columns if vocabulary.role_of(header) in ("result", "dug")
    }
    of_digging.update(*listed.describing.values())
    stated = prediction_headers(table.columns)
    of_the_ranking = {
        *evidence.evidence_headers(table.columns).values(),
        *(stated[name] for name in OF_THE_RANKING if name in stated),
    }
    columns: dict[str, list[object]] = {
        header: [] for header in (id_header, rank_header) if header not in table.columns
    }
    for header, cells in table.columns.items():
        if header == result_header or not (header in of_digging or header in of_the_ranking):
            columns[header] = [cells[row] if row < n_rows else "" for row in rows]
    columns[id_header] = [digs.ids[entry] for entry in entries]
    columns[rank_header] = [
        digs.rank[entry].item() if digs.ranked[entry] else "" for entry in entries
    ]
    results = np.where(digs.is_unresolved, "unknown", digs.results())[entries].tolist()
    columns[result_header] = ["" if result == "unknown" else result for result in results]
    if file.predicted:
        columns |= {header: [""] * len(rows) for header in (FOUND_ITEM, FOUND_DEPTH, HOLE_CLEARED)}
    columns[REASON_COLUMN] = list(reasons)
    return columns


def field_sheet(
    name: str, file: DigFile, digs: DigList, entries: Ints, reasons: Sequence[str]
) -> bytes:
    id_header = file.layout.files[0].columns["id"] or "target_id"
    columns = sheet_columns(file, digs, entries, reasons)
    return table_bytes(name, columns, [id_header], file.layout.separator)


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
