"""What a dig list's columns and values were understood to mean, and what must be asked."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from dss_core.errors import InputError, name_some
from dss_core.stopdig.formats import vocabulary
from dss_core.tables.reading import Source, Table, header_key, plain, read_table

REASON_COLUMN = "why_dig"  # added to the sheets of digs that we write
_MAX_DISTINCT_VALUES = 200
_RESULT_ROLES = ("id", "result", "dug", "seed")


@dataclass(frozen=True)
class FileChoices:
    """A user's say on one file. `columns` maps a role to a header, or to "" for no column."""

    sheet: str | None = None
    columns: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ReadChoices:
    """A user's say on a whole reading. `meanings` maps a role, then a cell value, to a meaning."""

    files: tuple[FileChoices, ...] = ()  # the list first, then each file of results
    meanings: dict[str, dict[str, str]] = field(default_factory=dict)
    toi_score: str | None = None  # "high" or "low": the TOI-like end of the score

    def for_file(self, index: int) -> FileChoices:
        return self.files[index] if index < len(self.files) else FileChoices()

    def with_sheet(self, index: int, sheet: str) -> "ReadChoices":
        return self._with_file(index, FileChoices(sheet))

    def with_column(self, index: int, role: str, header: str) -> "ReadChoices":
        file = self.for_file(index)
        changed = self._with_file(index, replace(file, columns=file.columns | {role: header}))
        # A direction given for one score says nothing about another.
        return replace(changed, toi_score=None) if role == "score" else changed

    def with_meaning(self, role: str, value: str, meaning: str) -> "ReadChoices":
        told = self.meanings.get(role, {}) | {value: meaning}
        return replace(self, meanings=self.meanings | {role: told})

    def _with_file(self, index: int, file: FileChoices) -> "ReadChoices":
        count = max(len(self.files), index + 1)
        return replace(
            self, files=tuple(file if i == index else self.for_file(i) for i in range(count))
        )


@dataclass(frozen=True)
class FileLayout:
    name: str
    n_rows: int
    sheet: str | None
    sheets: tuple[str, ...]
    headers: list[str]
    columns: dict[str, str | None]


@dataclass(frozen=True)
class ValueMeaning:
    file: int
    role: str
    value: str
    count: int
    meaning: str | None


@dataclass(frozen=True)
class Question:
    text: str
    option: str  # the command-line option that answers it


@dataclass(frozen=True)
class Layout:
    files: list[FileLayout]
    values: list[ValueMeaning]
    toi_score: str | None
    questions: list[Question]

    @property
    def ordered_by_score(self) -> bool:
        columns = self.files[0].columns
        return columns["rank"] is None and columns["score"] is not None

    def spelled_out(self) -> ReadChoices:
        """Choices that give this reading again, whatever a later version takes names to mean."""
        files = tuple(
            FileChoices(f.sheet, {role: name or "" for role, name in f.columns.items()})
            for f in self.files
        )
        choices = ReadChoices(files, toi_score=self.toi_score)
        for value in self.values:
            choices = choices.with_meaning(value.role, value.value, str(value.meaning))
        return choices


def read_dig_table(source: Source, sheet: str | None = None) -> Table:
    return read_table(source, lambda cell: vocabulary.role_of(cell) is not None, sheet=sheet)


def is_field_sheet(table: Table) -> bool:
    return REASON_COLUMN in table.columns


def understand(tables: Sequence[Table], choices: ReadChoices) -> Layout:
    """Lay out a list and its files of results. Whatever is uncertain becomes a question."""
    if choices.toi_score not in (None, "high", "low"):
        raise InputError(f"The TOI-like end of the score is high or low, not {choices.toi_score}.")
    if is_field_sheet(tables[0]):
        raise InputError(
            f"{tables[0].name} is a sheet of digs, not the whole list. Give it as field results."
        )
    questions: list[Question] = []
    files, values = [], []
    for index, table in enumerate(tables):
        columns = _columns(table, index, len(tables), choices.for_file(index), questions)
        size = len(table.row_numbers)
        files.append(
            FileLayout(table.name, size, table.sheet, table.sheets, [*table.columns], columns)
        )
        for role in vocabulary.MEANINGS:
            if column := columns.get(role):
                values += _values(table, index, role, column, choices, questions)
    own = [value.meaning for value in values if value.file == 0 and value.role in ("result", "dug")]
    complete = own and not {"unknown", "not-dug"} & {*own}
    if complete and len(tables) > 1 and "result" not in choices.for_file(0).columns:
        text = (
            f"Column '{files[0].columns['result']}' of {tables[0].name} already has a value in "
            "every "
            "row. Choose it again if those are dig results, or no column if they are predictions."
        )
        questions.append(Question(text, "--column result=HEADER, or --column result="))
        files[0].columns["result"] = None
    layout = Layout(files, values, choices.toi_score, questions)
    if layout.ordered_by_score and choices.toi_score is None:
        text = (
            f"{tables[0].name} has no rank column. Which end of '{files[0].columns['score']}' "
            "is TOI-like, high or low?"
        )
        questions.append(Question(text, "--toi-score high|low"))
    return layout


def _columns(
    table: Table, index: int, n_files: int, choices: FileChoices, questions: list[Question]
) -> dict[str, str | None]:
    headers = [*table.columns]
    option = "--results-column" if index else "--column"
    roles = _RESULT_ROLES if index else tuple(vocabulary.ROLES)
    for role in choices.columns.keys() - roles:
        raise InputError(f"'{role}' is not a column role for {table.name}; use {', '.join(roles)}.")
    chosen = {role: _find(table, name) for role, name in choices.columns.items()}
    columns: dict[str, str | None] = {}
    unsure = set()
    for role in roles:
        found = [h for h in vocabulary.columns_for(role, headers) if h not in chosen.values()]
        if role in ("rank", "category", "seed"):
            found = [header for header in found if any(table.columns[header])] or found[:1]
        decides = role not in ("id", "easting", "northing") and (
            role != "score" or not columns["rank"]
        )
        if role not in chosen and len(found) > 1 and decides:
            unsure.add(role)
            text = f"{table.name} has the columns {_quoted(found)}. Which holds the {_noun(role)}?"
            questions.append(Question(text, f"{option} {role}=HEADER"))
            found = []
        columns[role] = chosen.get(role, found[0] if found else None)

    needed = ["id"] * (index > 0) + ["result"] * (index > 0 or n_files == 1)
    needed += ["rank"] * (index == 0 and not columns["score"] and "score" not in unsure)
    for role in needed:
        if columns[role] is None and role not in unsure:
            other = {"rank": ", or a score", "result": ", or add a file of results" * (index == 0)}
            text = (
                f"{table.name} has no column known to hold the {_noun(role)}. "
                f"Choose one of {_quoted(headers)}{other.get(role, '')}."
            )
            questions.append(Question(text, f"{option} {role}=HEADER"))
    return columns


def _find(table: Table, name: str) -> str | None:
    if not name or name in table.columns:
        return name or None
    alike = [header for header in table.columns if header_key(header) == header_key(name)]
    if len(alike) != 1:
        raise InputError(
            f"{table.name} has no column '{name}'; it has {_quoted([*table.columns])}."
        )
    return alike[0]


def _values(
    table: Table,
    index: int,
    role: str,
    column: str,
    choices: ReadChoices,
    questions: list[Question],
) -> list[ValueMeaning]:
    cells = table.columns[column]
    counts = Counter(cells)
    if len(counts) > _MAX_DISTINCT_VALUES:
        text = (
            f"Column '{column}' of {table.name} has {len(counts):,} different values, too many "
            f"for a {_noun(role)} (at most {_MAX_DISTINCT_VALUES}). Choose another column."
        )
        questions.append(Question(text, f"--{'results-' * (index > 0)}column {role}=HEADER"))
        return []
    allowed, told = vocabulary.MEANINGS[role], choices.meanings.get(role, {})
    for value, meaning in told.items():
        if meaning not in allowed:
            raise InputError(f"'{value}' cannot mean '{meaning}'; use {', '.join(allowed)}.")
    told_loosely = {_fold(value): meaning for value, meaning in told.items()}
    names = sorted(counts, key=lambda value: (-counts[value], value))
    values = [
        ValueMeaning(
            index, role, name, counts[name], told.get(name) or told_loosely.get(_fold(name), usual)
        )
        for name, usual in zip(names, vocabulary.usual_meanings(role, column, names), strict=True)
    ]
    unknown = [value.value for value in values if value.meaning is None]
    for name in unknown[:10]:
        rows = table.rows(i for i, cell in enumerate(cells) if cell == name)
        text = f"What does {name[:60]!r} mean in column '{column}' of {table.name} ({rows})?"
        option = f"--{role}-value" if role in ("seed", "dug") else f"--{role}"
        questions.append(Question(text, f'{option} "{name[:60]}={"|".join(allowed)}"'))
    return values


def _fold(value: str) -> str:
    return " ".join(value.casefold().split())


def _noun(role: str) -> str:
    return "ID" if role == "id" else plain(vocabulary.ROLES[role])


def _quoted(names: Sequence[str]) -> str:
    return name_some([f"'{name[:40]}'" for name in names], 12)
