"""Working out which column holds what. Whatever is uncertain becomes a question."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from dss_core.errors import InputError
from dss_core.stopdig.formats import vocabulary
from dss_core.stopdig.formats.choices import FIND, IGNORE, OF_A_DIG, FileChoices, ReadChoices
from dss_core.stopdig.formats.lookalikes import with_lookalikes
from dss_core.stopdig.formats.understood import (
    REASON_COLUMN,
    FileLayout,
    Layout,
    Question,
    column_option,
    quoted,
)
from dss_core.stopdig.formats.values import read_values
from dss_core.tables.reading import (
    Source,
    Table,
    header_key,
    plain,
    read_table,
    refuse_uncalculated,
)

_TOTAL = re.compile(r"(grand |sub ?)?(totals?|sum|count)( (of )?(targets|anomalies|rows|digs?))?")


def read_dig_table(source: Source, sheet: str | None = None) -> Table:
    return read_table(source, vocabulary.count_known, sheet=sheet)


def is_field_sheet(table: Table) -> bool:
    return REASON_COLUMN in table.columns


def understand(tables: Sequence[Table], choices: ReadChoices) -> Layout:
    """Lay out a list and its files of results."""
    if is_field_sheet(tables[0]):
        raise InputError(
            f"{tables[0].name} is a sheet of digs, not the whole list. Give it as field results."
        )
    questions: list[Question] = []
    files: list[FileLayout] = []
    for index, table in enumerate(tables):
        file = _lay_out(table, index, choices, files[0] if files else None, questions)
        values, asked = read_values(
            file.in_use(table), file, choices.for_file(index), name_the_file=len(tables) > 1
        )
        files.append(replace(file, values=values))
        questions += asked

    listed, units = files[0], []
    chosen = choices.for_file(0).columns
    if len(tables) > 1 and "result" not in chosen and _may_be_predictions(tables[0], listed):
        text = (
            f"Column '{listed.columns['result']}' of {listed.name} already has a value for every "
            "ranked anomaly. Choose it again if those are dig results, or no column if they are "
            "predictions."
        )
        questions.append(Question(text, "--column result=HEADER, or --column result="))
        files[0] = replace(listed, columns=listed.columns | {"result": None})
    if header := listed.columns["unit"]:
        units = sorted(set(tables[0].columns[header]) - {""})
        if choices.unit is None:
            text = f"{listed.name} holds the survey units {quoted(units)}. Which is to be assessed?"
            questions.append(Question(text, "--unit NAME"))
    layout = Layout(files, choices, units, questions)
    if layout.ordered_by_score and choices.toi_score is None:
        text = (
            f"{listed.name} has no rank column. "
            f"Which end of '{listed.columns['score']}' is TOI-like, high or low?"
        )
        questions.append(Question(text, "--toi-score high|low"))
    return layout if questions else with_lookalikes(layout, tables)


def _lay_out(
    table: Table,
    index: int,
    choices: ReadChoices,
    listed: FileLayout | None,
    questions: list[Question],
) -> FileLayout:
    told = choices.for_file(index)
    other_columns = {str(_find(table, name)): use for name, use in told.other_columns.items()}
    columns = _columns(table, index, told, choices.toi_score, other_columns, questions)
    if listed and "unit" not in told.columns and listed.columns["unit"] in table.columns:
        columns["unit"] = listed.columns["unit"]
    for role in ("id", "rank", "score", "unit"):
        if header := columns.get(role):
            refuse_uncalculated(table, header)

    def describing(what: str) -> list[str]:
        """The columns that the user chose for it, or else those that are named so."""
        chosen = [header for header, use in other_columns.items() if use == what]
        of_the_list: Collection[str] = table.columns
        if listed:  # a copy of the list's rows has its order too, and repeats its predictions
            order = {listed.columns["rank"], listed.columns["score"], REASON_COLUMN}
            of_the_list = listed.headers if order & table.columns.keys() else ()
        return chosen or [
            header
            for header in table.columns
            if other_columns.get(header) != IGNORE
            and vocabulary.describes_a_find(header, what, may_be_predicted=header in of_the_list)
        ]

    totals = _rows_of_totals(table)
    left_out = set(totals)
    if columns["unit"] and choices.unit is not None:
        units = table.columns[columns["unit"]]
        left_out |= {row for row, unit in enumerate(units) if plain(unit) != plain(choices.unit)}
    n_rows = len(table.row_numbers) - len(left_out)
    if not n_rows and (index == 0 or totals):
        within = f" in the survey unit '{choices.unit}'" if columns["unit"] else ""
        raise InputError(f"{table.name} has no anomalies{within}.")
    return FileLayout(
        name=table.name,
        n_rows=n_rows,
        separator=table.separator,
        sheet=table.sheet,
        sheets=table.sheets,
        headers=[*table.columns],
        columns=columns,
        other_columns=other_columns,
        left_out=sorted(left_out),
        totals=[table.row_numbers[row] for row in totals],
        describing={what: found for what in OF_A_DIG if (found := describing(what))},
    )


def _columns(
    table: Table,
    index: int,
    told: FileChoices,
    toi_score: str | None,
    other_columns: dict[str, str],
    questions: list[Question],
) -> dict[str, str | None]:
    roles = vocabulary.RESULTS_ROLES if index else tuple(vocabulary.ROLES)
    for role in told.columns.keys() - roles:
        allowed = ", ".join((*roles, FIND, *OF_A_DIG, IGNORE))
        raise InputError(f"'{role}' is not a column role for {table.name}; use {allowed}.")
    chosen = {role: _find(table, name) for role, name in told.columns.items()}
    free = [h for h in table.columns if h not in chosen.values() and h not in other_columns]

    columns: dict[str, str | None] = {}
    unsure = set()
    for role in roles:
        found = _candidates(table, role, free, toi_score)
        # A second ID is weighed by its values later, and the others here decide nothing.
        is_spare = role in ("id", "easting", "northing") or (role == "score" and columns["rank"])
        if role not in chosen and len(found) > 1 and not is_spare:
            text = f"{table.name} has the columns {quoted(found)}. Which holds the {_noun(role)}?"
            questions.append(Question(text, f"{column_option(index)} {role}=HEADER"))
            unsure.add(role)
            found = []
        columns[role] = chosen.get(role, found[0] if found else None)

    if index:
        needed = ["id", "result"]
    else:
        needed = [] if columns["score"] or "score" in unsure else ["rank"]
    for role in needed:
        if columns[role] is None and role not in unsure:
            text = (
                f"{table.name} has no column known to hold the {_noun(role)}. "
                f"Choose one of {quoted([*table.columns])}{'' if index else ', or a score'}."
            )
            questions.append(Question(text, f"{column_option(index)} {role}=HEADER"))
    return columns


def _candidates(table: Table, role: str, headers: list[str], toi_score: str | None) -> list[str]:
    found = vocabulary.columns_for(role, headers)
    if role in ("rank", "category", "seed"):
        found = [header for header in found if any(table.columns[header])] or found[:1]
    if role != "rank":
        return found
    # A priority may be one of a few classes, so it gives way to a rank, and to a finer score.
    if ranks := [header for header in found if "prior" not in vocabulary.key_of(header)]:
        return ranks
    if found and vocabulary.columns_for("score", headers):
        cells = table.columns[found[0]]
        if toi_score or len(set(cells)) < len(cells) / 2:
            return []
    return found


def _find(table: Table, name: str) -> str | None:
    if not name or name in table.columns:
        return name or None
    alike = [header for header in table.columns if header_key(header) == header_key(name)]
    if len(alike) != 1:
        raise InputError(f"{table.name} has no column '{name}'; it has {quoted([*table.columns])}.")
    return alike[0]


def _rows_of_totals(table: Table) -> list[int]:
    """The rows at the foot of a table whose first cell says that they sum it up."""
    totals = []
    for row in reversed(range(len(table.row_numbers))):
        first = next(cells[row] for cells in table.columns.values() if cells[row])
        words = plain(first)
        if not (_TOTAL.fullmatch(words) or (_TOTAL.match(words) and first.endswith(":"))):
            break
        totals.append(row)
    return totals[::-1]


def _may_be_predictions(table: Table, file: FileLayout) -> bool:
    """A list that comes with files of results, yet leaves them nothing ranked to fill in."""
    if file.columns["result"] is None:
        return False
    table = file.in_use(table)
    result, category = file.meanings(table, "result"), file.meanings(table, "category")
    is_open = (result == "unknown") | (file.meanings(table, "dug") == "not-dug")
    is_ranked = (category != "training") & (category != "cannot-analyze")
    return not (is_open & is_ranked).any()


def _noun(role: str) -> str:
    return "ID" if role == "id" else plain(vocabulary.ROLES[role])
