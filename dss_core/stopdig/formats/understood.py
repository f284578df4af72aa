"""What a dig list's files were understood to mean, and the questions that remain."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dss_core.errors import name_some
from dss_core.stopdig.formats import evidence
from dss_core.stopdig.formats.choices import FIND, ReadChoices
from dss_core.stopdig.formats.predictions import prediction_headers
from dss_core.tables.reading import Table

REASON_COLUMN = "why_dig"  # added to the sheets of digs that we write
UNRESOLVED = "unresolved"  # how such a reason begins, for a hole that must be dug again


@dataclass(frozen=True)
class Question:
    """`blocks` is False where the files have a reading even so, which may be the wrong one."""

    text: str
    option: str  # the command-line option that answers it
    blocks: bool = True


@dataclass(frozen=True)
class ValueMeaning:
    role: str
    value: str
    count: int
    meaning: str | None


@dataclass(frozen=True)
class FileLayout:
    name: str
    n_rows: int
    separator: str | None
    sheet: str | None
    sheets: tuple[str, ...]
    headers: list[str]
    columns: dict[str, str | None]  # by role
    other_columns: dict[str, str]  # as in FileChoices
    left_out: list[int]  # indices of the rows of totals, and of other survey units
    totals: list[int]  # the former's row numbers
    values: list[ValueMeaning] = field(default_factory=list)
    lookalikes: dict[str, str] = field(default_factory=dict)  # unused header: its likely role
    describing: dict[str, list[str]] = field(default_factory=dict)  # headers, by `OF_A_DIG`

    @property
    def result_columns(self) -> list[str]:
        further = [header for header, use in self.other_columns.items() if use == FIND]
        return [*filter(None, [self.columns["result"]]), *further]

    @property
    def evidence_columns(self) -> list[str]:
        """Those of the synthetic seeds, unless the user has set one of them aside."""
        present = [*evidence.evidence_headers(self.headers).values()]
        return [] if self.other_columns.keys() & present else present

    @property
    def prediction_columns(self) -> list[str]:
        return [*prediction_headers(self.headers).values()]

    @property
    def columns_without_a_role(self) -> list[str]:
        """Those that settle neither a rank nor a result."""
        used = {*self.columns.values(), *self.result_columns, *self.evidence_columns, REASON_COLUMN}
        return [header for header in self.headers if header not in used]

    @property
    def unused_columns(self) -> list[str]:
        describing = {*self.prediction_columns}.union(*self.describing.values())
        return [header for header in self.columns_without_a_role if header not in describing]

    @property
    def unused_sheets(self) -> list[str]:
        return [sheet for sheet in self.sheets if sheet != self.sheet]

    def in_use(self, table: Table) -> Table:
        if not self.left_out:
            return table
        return table.only(np.setdiff1d(np.arange(len(table.row_numbers)), self.left_out).tolist())

    def finds(self, table: Table) -> np.ndarray:
        """`meanings` for each column of results, as rows of one array."""
        found = [self.meanings(table, "result", header) for header in self.result_columns]
        return np.array(found or [self.meanings(table, "result")])

    def meanings(self, table: Table, role: str, header: str | None = None) -> np.ndarray:
        """The meaning of each row's cell for a role, or '' throughout without such a column."""
        if (header := header or self.columns.get(role)) is None:
            return np.full(len(table.row_numbers), "")
        values = [value for value in self.values if value.role == role]
        codes = {value.value: code for code, value in enumerate(values)}
        by_code = np.array([value.meaning or "" for value in values])
        return by_code[[codes[cell] for cell in table.columns[header]]]


@dataclass(frozen=True)
class Layout:
    files: list[FileLayout]  # the list, then each file of results
    choices: ReadChoices
    units: list[str]  # those in the list's column of survey units
    questions: list[Question]

    @property
    def ordered_by_score(self) -> bool:
        columns = self.files[0].columns
        return columns["rank"] is None and columns["score"] is not None

    @property
    def separator(self) -> str:
        """For downloads: a user whose spreadsheet saves semicolons needs them to open a file."""
        return ";" if any(file.separator == ";" for file in self.files) else ","

    def spelled_out(self) -> ReadChoices:
        """Choices that give this reading again, whatever a later version takes names to mean."""
        choices = self.choices
        for index, file in enumerate(self.files):
            meanings: dict[str, dict[str, str]] = {}
            for value in file.values:
                meanings.setdefault(value.role, {})[value.value] = str(value.meaning)
            told = replace(
                choices.for_file(index),
                sheet=file.sheet,
                columns={role: header or "" for role, header in file.columns.items()},
                other_columns=file.other_columns,
                meanings=meanings,
            )
            choices = choices.with_file(index, told)
        return choices


def quoted(names: Sequence[str]) -> str:
    return name_some([f"'{name[:40]}'" for name in names], 12)


def column_option(index: int) -> str:
    return "--results-column" if index else "--column"
