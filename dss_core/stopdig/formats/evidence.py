"""The columns in which a dig list carries its synthetic seeds' evidence."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from dss_core.arrays import Bools, Floats, Ints
from dss_core.stopdig.formats.predictions import for_the_controls
from dss_core.stopdig.ids import id_key
from dss_core.stopdig.reordering import MOST_MOVED, out_of_order
from dss_core.tables.numbers import read_numbers
from dss_core.tables.reading import Table, header_key
from dss_core.tables.writing import Columns

# Whole numbers survive a spreadsheet in any locale. The basis stands in one row, whichever it is.
SHARE_COLUMN, BASIS_COLUMN = "synthetic_ppb", "synthetic_basis"
_BILLION = 10**9
_BASIS = re.compile(r"(.*); check ([0-9a-f]{12})", re.S)


@dataclass(frozen=True)
class Evidence:
    """`share` is `DigList.synthetic_share` for each row. Without it, `dropped` may say why."""

    share: Floats | None = None
    basis: str = ""
    dropped: str | None = None


def evidence_columns(
    ids: Sequence[str], share: Floats, basis: str, beside: Columns | None = None
) -> dict[str, list[object]]:
    """`share` is NaN for an anomaly that was not ranked. It is rounded up, which is cautious.

    The check also covers what the controls need of the columns `beside` these.
    """
    has_share = ~np.isnan(share)
    parts = np.ceil(np.nan_to_num(share) * _BILLION).astype(np.int64)
    basis = " ".join(basis.split())
    cells: list[object] = [None] * len(ids)
    check = _check(ids, parts, has_share, basis + for_the_controls(beside or {}))
    cells[int(has_share.argmax())] = f"{basis}; check {check}"
    return {
        SHARE_COLUMN: [
            n if has else None for n, has in zip(parts.tolist(), has_share, strict=True)
        ],
        BASIS_COLUMN: cells,
    }


def evidence_headers(headers: Iterable[str]) -> dict[str, str]:
    """How a file spells each of the two columns that it has."""
    by_key = {header_key(header): header for header in headers}
    names = (SHARE_COLUMN, BASIS_COLUMN)
    return {name: by_key[header_key(name)] for name in names if header_key(name) in by_key}


def read_evidence(table: Table, ids: Sequence[str], rank: Ints, ranked: Bools) -> Evidence:
    """Rows may be sorted, and some re-ranked. Any other change drops the evidence."""
    found = evidence_headers(table.columns)
    cells = table.columns[found[BASIS_COLUMN]] if BASIS_COLUMN in found else ()
    stated = [_BASIS.fullmatch(" ".join(cell.split())) for cell in cells if cell]
    if SHARE_COLUMN not in found or len(stated) != 1 or not stated[0]:
        return Evidence(dropped=f"'{SHARE_COLUMN}' or the one cell of '{BASIS_COLUMN}' is missing")
    basis, check = stated[0].groups()
    values = read_numbers(table, found[SHARE_COLUMN], whole=True)
    has_share = (values >= 0) & (values <= _BILLION)
    parts = np.where(has_share, values, 0).astype(np.int64)
    # A list from before the controls has a check on its rows alone.
    covered = (basis + for_the_controls(table.columns), basis)
    if not any(_check(ids, parts, has_share, each) == check for each in covered):
        return Evidence(dropped="rows or columns have been removed, or IDs or evidence edited")
    if n_new := int(np.sum(ranked & ~has_share)):
        return Evidence(dropped=f"{n_new:,} of the ranked anomalies were not ranked with them")
    placed = ranked | (has_share & (rank > 0))  # one that is marked "must dig" keeps its rank
    is_moved = out_of_order(-parts[placed][np.argsort(rank[placed], kind="stable")])
    if is_moved.sum() > MOST_MOVED * len(is_moved):
        return Evidence(dropped="the list has been ranked in another order")
    return Evidence(np.where(has_share, parts / _BILLION, 1), basis)


def _check(ids: Sequence[str], parts: Ints, has_share: Bools, basis: str) -> str:
    """It finds accidents. Like the rest of a file, it cannot show who made it."""
    rows = sorted(f"{id_key(ids[row])} {parts[row]}" for row in np.flatnonzero(has_share).tolist())
    return hashlib.sha256("\n".join([basis, *rows]).encode()).hexdigest()[:12]
