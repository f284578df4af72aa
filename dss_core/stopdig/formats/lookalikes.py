"""Unused columns that look as if they should have been used. Each one is a question.

A column that agrees with the reading in every row is let be, since using it would change nothing.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from dss_core.stopdig.formats import vocabulary
from dss_core.stopdig.formats.choices import CLEARED, FIND, IGNORE
from dss_core.stopdig.formats.understood import FileLayout, Layout, Question, column_option
from dss_core.stopdig.ids import IdIndex
from dss_core.tables.reading import Table, plain

_MOST_VALUES_WEIGHED = 2000
_OUR_OWN = (
    "bestmatch",
    "reason",
    "syntheticbasis",
)  # what a ranking says of an anomaly, before any digging
_QUALIFIER = re.compile(r"\d+|second|2nd|third|other|additional|extra|further|final|revised|qc|qa")
_UNIT = re.compile(r"(survey|lot|decision)?unit(id|no|name)?|su|mrs|site|area|lot|parcel")
_ID_WORD = re.compile(r"id$|no$|num|name|flag|target|anom|point")
_LOOKS_LIKE = {
    "result": "dig results",
    FIND: "a second result",
    "dug": "a dig status",
    "category": "a category",
    "unit": "survey units, which are assessed one at a time",
    "id": "a better ID to join on",
}


def with_lookalikes(layout: Layout, tables: Sequence[Table]) -> Layout:
    """The layout with a question on each such column that the user has not ruled on."""
    tables = [file.in_use(table) for file, table in zip(layout.files, tables, strict=True)]
    found = [dict(_by_content(layout, index, table)) for index, table in enumerate(tables)]
    for index, header in _better_ids(layout, tables):
        found[index].setdefault(header, "id")

    files, questions = [], []
    for index, (file, lookalikes) in enumerate(zip(layout.files, found, strict=True)):
        files.append(replace(file, lookalikes=lookalikes))
        for header, role in lookalikes.items():
            if header not in file.other_columns:
                text = (
                    f"Column '{header}' of {file.name} is not used, but looks like "
                    f"{_LOOKS_LIKE[role]}. Should it be used, or ignored?"
                )
                option = column_option(index)
                answers = f'{option} "{role}={header}", or {option} "{IGNORE}={header}"'
                questions.append(Question(text, answers, blocks=False))
    return replace(layout, files=files, questions=questions)


def _open_to_question(layout: Layout, index: int) -> list[str]:
    """Not a column that lost to the user's own choice, nor one whose part in the list is known."""
    file, listed = layout.files[index], layout.files[0]
    chosen_roles = layout.choices.for_file(index).columns
    settled = {*listed.columns.values(), *listed.other_columns} if index else set()
    return [
        header
        for header in file.columns_without_a_role
        if vocabulary.role_of(header) not in chosen_roles
        and header not in settled - {listed.columns["result"]}
        and vocabulary.key_of(header) not in _OUR_OWN
        and header not in listed.prediction_columns
        and header not in file.describing.get(CLEARED, ())
    ]


def _by_content(layout: Layout, index: int, table: Table) -> Iterator[tuple[str, str]]:
    file = layout.files[index]
    if not (headers := _open_to_question(layout, index)):
        return
    finds = file.finds(table)
    is_toi = np.asarray(np.isin(finds, ("toi", "seed")).any(axis=0))
    is_dug = ~np.isin(finds, ("unknown", "")).all(axis=0)
    is_dug &= file.meanings(table, "dug") != "not-dug"
    for header in headers:
        column = _Column(header, table.columns[header])
        if column.denies_a_dig(is_dug):
            yield header, "dug"
        elif index == 0 and column.is_a_category(file.meanings(table, "category")):
            yield header, "category"
        elif column.adds_a_result(is_dug, is_toi):
            yield header, FIND if file.columns["result"] else "result"
        elif index == 0 and not file.columns["unit"] and column.splits_the_list(table, file):
            yield header, "unit"


class _Column:
    def __init__(self, header: str, cells: list[str]) -> None:
        self.header, self.cells, self.counts = header, cells, Counter(cells)
        self.key = vocabulary.key_of(header)
        commonest = self.counts.most_common(_MOST_VALUES_WEIGHED)
        self.words = [value for value, _ in commonest if not vocabulary.is_code(value)]

    def denies_a_dig(self, is_dug: np.ndarray) -> bool:
        if re.fullmatch(r"(dig|intrusive|field|excavation)?(status|state|complete|done)", self.key):
            return self._any(is_dug, self._filled() - self._meaning("dug", "dug"))
        return self._any(is_dug, self._meaning("dug", "not-dug") & self._filled())

    def is_a_category(self, category: np.ndarray) -> bool:
        """It sets rows apart that are read as ranked, or it holds the only dig decisions."""
        is_ranked = ~np.isin(category, ("training", "cannot-analyze"))
        if self._any(is_ranked, self._meaning("category", "training", "cannot-analyze")):
            return True
        decisions = self._meaning("category", "no-dig") - self._meaning("result", "clutter")
        return bool(decisions) and not category[0]

    def adds_a_result(self, is_dug: np.ndarray, is_toi: np.ndarray) -> bool:
        clean = self._meaning("result", "clutter", "empty")
        # An ISO is a seed as a result, but may be no more than a shape as the name of an item.
        toi = {v for v in self._meaning("result", "toi", "seed") if "iso" not in plain(v).split()}
        if self._any(~is_toi, toi) or self._any(~is_dug, clean):
            return True
        words = [word for word in plain(self.header).split() if not _QUALIFIER.fullmatch(word)]
        named_as_one = vocabulary.role_of(re.sub(r"\d+$", "", "".join(words))) == "result"
        unread = self._filled() - clean - self._meaning("result", "unknown")
        return named_as_one and self._any(~is_toi, unread)

    def splits_the_list(self, table: Table, file: FileLayout) -> bool:
        """It is named as a unit, or the ranking starts afresh for each of its values."""
        n_values = len(self.counts.keys() - {""})
        if not 2 <= n_values <= len(self.cells) / 2:
            return False
        if _UNIT.fullmatch(self.key) and not self._filled() & {"m", "ft", "cm", "in"}:
            return True
        if not (header := file.columns["rank"]):
            return False
        pairs = [pair for pair in zip(self.cells, table.columns[header], strict=True) if pair[1]]
        starting = {value for value, rank in pairs if rank == "1"}
        return len(starting) == n_values and len(set(pairs)) == len(pairs)

    def _filled(self) -> set[str]:
        commonest = self.counts.most_common(_MOST_VALUES_WEIGHED)
        return {value for value, _ in commonest if not vocabulary.is_blank(value)}

    def _meaning(self, role: str, *meanings: str) -> set[str]:
        return {v for v in self.words if vocabulary.meaning_of_words(role, v) in meanings}

    def _any(self, rows: np.ndarray, values: set[str]) -> bool:
        return bool(values) and any(self.cells[row] in values for row in np.flatnonzero(rows))


def _better_ids(layout: Layout, tables: Sequence[Table]) -> Iterator[tuple[int, str]]:
    """Columns on which a file of results would join the list as well, but to other anomalies."""
    listed = layout.files[0]
    if len(tables) < 2 or not (list_header := listed.columns["id"]):
        return
    index_of_list = IdIndex(tables[0].columns[list_header])
    for index, table in list(enumerate(tables))[1:]:
        file = layout.files[index]
        own_header = str(file.columns["id"])
        names = table.columns[own_header]
        if "id" not in layout.choices.for_file(0).columns:
            for header in listed.columns_without_a_role:
                if vocabulary.key_of(header) == vocabulary.key_of(own_header):
                    yield 0, header
        if "id" in layout.choices.for_file(index).columns:
            continue
        for header in _open_to_question(layout, index):
            cells = table.columns[header]
            is_named_as_one = _ID_WORD.search(vocabulary.key_of(header))
            if cells == names or _counts_rows(cells) or not all(cells):
                continue
            if not (is_named_as_one or _counts_rows(names) or not cells[0].isdigit()):
                continue
            places = index_of_list.places_of(cells)
            joins = len(set(cells)) > len(cells) / 2 and places.min() >= 0
            if joins and not np.array_equal(places, index_of_list.places_of(names)):
                yield index, header


def _counts_rows(cells: list[str]) -> bool:
    """Whether a column is 1, 2, 3, ... or 0, 1, 2, ..., as a database's own key is."""
    return any(cells == [str(n + first) for n in range(len(cells))] for first in (0, 1))
