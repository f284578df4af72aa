"""Closing a sheet's wide runs of empty columns, so that a stray cell far right costs one column."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

Run = tuple[int, int]  # its first and last column, counted from 1

_WIDE, _ALWAYS_KEPT = 100, 26  # columns

# References that start right of column Z: of a cell that holds something, or of a merged range.
_XLSX_CELL = re.compile(rb"""r=["']([A-Za-z]{2,})\d+["'][^<>/]*>""")
_XLSX_MERGE = re.compile(rb"""mergeCell ref=["']([A-Za-z]{2,})\d+:([A-Za-z]+)\d+""")
_LETTERS = re.compile(rb"""(?<=["':])[A-Za-z]+(?=\d)""")
_ODS_ROW_OR_CELL = re.compile(
    rb"""<table:table-row\b|<table:(?:covered-)?table-cell\b(?:[^>"']|"[^"]*"|'[^']*')*+>"""
)
_ODS_REPEATS = re.compile(rb"""table:number-columns-repeated\s*=\s*["'](\d+)["']""")


@dataclass(frozen=True)
class Gaps:
    runs: list[Run]

    @classmethod
    def between(cls, filled: Iterable[Run]) -> "Gaps":
        runs, reached = [], _ALWAYS_KEPT
        for first, last in sorted(filled):
            if first - reached > _WIDE:
                runs.append((reached + 1, first - 1))
            reached = max(reached, last)
        return cls(runs)

    def kept_up_to(self, column: int) -> int:
        """How many columns remain up to this one, which for a filled column is its new number."""
        return column - sum(max(min(last, column) - first + 1, 0) for first, last in self.runs)

    def closed_in_xlsx(self, sheet: bytes) -> bytes:
        from xlsxwriter.utility import xl_col_to_name  # noqa: PLC0415  (slow to import)

        def moved(letters: re.Match[bytes]) -> bytes:
            return str(xl_col_to_name(self.kept_up_to(column_number(letters[0])) - 1)).encode()

        sheet = _XLSX_CELL.sub(lambda cell: _LETTERS.sub(moved, cell[0], count=1), sheet)
        return _XLSX_MERGE.sub(lambda merged: _LETTERS.sub(moved, merged[0]), sheet)

    def closed_in_ods(self, content: bytes) -> bytes:
        """ODS stores a run of equal cells once, with a count. One in a gap is left with none."""
        before = 0  # columns of the row so far

        def shortened(tag: re.Match[bytes]) -> bytes:
            nonlocal before
            if tag[0].endswith(b"-row"):
                before = 0
                return tag[0]
            count = int(found[1]) if (found := _ODS_REPEATS.search(tag[0])) else 1
            kept = self.kept_up_to(before + count) - self.kept_up_to(before)
            before += count
            if kept == count:
                return tag[0]
            repeats = b'-cell table:number-columns-repeated="%d"' % kept
            return _ODS_REPEATS.sub(b"", tag[0]).replace(b"-cell", repeats, 1)

        return _ODS_ROW_OR_CELL.sub(shortened, content)


def far_columns_in_xlsx(sheet: bytes) -> set[int]:
    merged = (letters for ends in _XLSX_MERGE.findall(sheet) for letters in ends)
    return {*map(column_number, {*_XLSX_CELL.findall(sheet), *merged})}


def column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1][:6]))
