"""Working out what each value in one file's columns means."""

from collections import Counter
from glob import escape

from dss_core.errors import InputError
from dss_core.stopdig.formats import vocabulary
from dss_core.stopdig.formats.choices import FileChoices
from dss_core.stopdig.formats.understood import REASON_COLUMN, FileLayout, Question, ValueMeaning
from dss_core.tables.reading import Table

OPTIONS = {
    "result": "--result",
    "category": "--category",
    "seed": "--seed-value",
    "dug": "--dug-value",
}
_MOST_QUESTIONS = 20  # about one column at a time


def read_values(
    table: Table, file: FileLayout, told: FileChoices, *, name_the_file: bool
) -> tuple[list[ValueMeaning], list[Question]]:
    """Each distinct value, the commonest first, and a question on each that has no meaning."""
    values, questions = [], []
    for role in vocabulary.MEANINGS:
        headers = file.result_columns if role == "result" else [file.columns.get(role) or ""]
        if headers := [header for header in headers if header]:
            found = _meanings(table, role, headers, told)
            values += found
            unknown = [value.value for value in found if value.meaning is None]
            questions += _questions(table, role, headers, unknown, name_the_file)
    return values, questions


def fold(value: str) -> str:
    return " ".join(value.casefold().split())


def _meanings(table: Table, role: str, headers: list[str], told: FileChoices) -> list[ValueMeaning]:
    counts: Counter[str] = Counter()
    usual: dict[str, str | None] = {}
    for header in headers:
        counts.update(own := Counter(table.columns[header]))
        for value, meaning in _usual(table, role, header, [*own]).items():
            usual[value] = meaning if usual.get(value, meaning) == meaning else None

    given, allowed = told.meanings.get(role, {}), vocabulary.MEANINGS[role]
    for_others = told.other_results if role == "result" else None
    for value, meaning in [*given.items(), ("Other results", for_others)]:
        if meaning is not None and meaning not in allowed:
            raise InputError(f"'{value}' cannot mean '{meaning}'; use {', '.join(allowed)}.")
    given_loosely = {fold(value): meaning for value, meaning in given.items()}

    def meaning_of(value: str) -> str | None:
        if found := given.get(value) or given_loosely.get(fold(value)) or usual[value]:
            return found
        # One answer for all the rest must not sweep up a munition, or a code.
        is_risky = vocabulary.is_code(value) or vocabulary.may_be_toi(value)
        return None if is_risky and for_others != "unknown" else for_others

    commonest_first = sorted(counts, key=lambda value: (-counts[value], value))
    return [ValueMeaning(role, v, counts[v], meaning_of(v)) for v in commonest_first]


def _usual(table: Table, role: str, header: str, values: list[str]) -> dict[str, str | None]:
    usual = dict(zip(values, vocabulary.usual_meanings(role, header, values), strict=True))
    if header in table.uncalculated:
        usual |= {value: None for value in values if value in ("", "0")}
    elif role == "dug":
        # A blank means "not dug" only beside cells that say "dug". Our own sheets ask for a
        # result alone.
        blanks = [value for value in values if vocabulary.is_blank(value)]
        if len(blanks) == len(values) or REASON_COLUMN in table.columns:
            usual |= dict.fromkeys(blanks, "unstated")
    return usual


def _questions(
    table: Table, role: str, headers: list[str], unknown: list[str], name_the_file: bool
) -> list[Question]:
    questions = []
    choices = "|".join(vocabulary.MEANINGS[role])
    for value in unknown[:_MOST_QUESTIONS]:
        header = next(header for header in headers if value in table.columns[header])
        rows = table.rows(i for i, cell in enumerate(table.columns[header]) if cell == value)
        text = f"What does {value[:60]!r} mean in column '{header}' of {table.name} ({rows})?"
        if header in table.uncalculated:
            text += (
                " Its formulas have never been calculated, so this may be a placeholder. "
                "Open the file in a spreadsheet and save it, to have them calculated."
            )
        scope = f"{escape(table.name)}:" if name_the_file and vocabulary.is_code(value) else ""
        typed = " ".join(f"{scope}{value}".split()).replace('"', '\\"')
        questions.append(Question(text, f'{OPTIONS[role]} "{typed}={choices}"'))
    if (n_more := len(unknown) - _MOST_QUESTIONS) > 0:
        text = (
            f"Column '{headers[0]}' of {table.name} has {n_more:,} more values with no known "
            "meaning."
        )
        option = f"{OPTIONS[role]} VALUE=MEANING for each"
        if role == "result":
            text += " One answer can cover all that do not speak of a munition."
            option += f", or --other-results {choices}"
        questions.append(Question(text, option))
    return questions
