"""How a list's files were read: what was used, what was not, and what each file did."""

from collections.abc import Sequence

from dss_core.display.blocks import Listing
from dss_core.display.phrases import count
from dss_core.errors import name_all, name_some
from dss_core.stopdig.formats.choices import CLEARED, DATE, DEPTH, EASTING, ITEM, NORTHING
from dss_core.stopdig.formats.dig_file import DigFile
from dss_core.stopdig.formats.results import FileEffect
from dss_core.stopdig.formats.understood import REASON_COLUMN, FileLayout, quoted
from dss_core.stopdig.formats.vocabulary import MEANINGS, ROLES

_MOST_VALUES = 60  # of one file
_OF_A_DIG = {
    ITEM: "Item recovered",
    DEPTH: "Depth recovered",
    EASTING: "Place recovered",
    NORTHING: "Place recovered",
    DATE: "Date dug",
    CLEARED: "Hole cleared",
}


def listing(file: DigFile) -> Listing:
    layout = file.layout
    notes = list(file.notes)
    if layout.ordered_by_score:
        notes.insert(0, f"A {layout.choices.toi_score} score is TOI-like.")
    if layout.choices.unit is not None:
        notes.insert(0, f"Only the survey unit '{layout.choices.unit}' is assessed.")
    rows = [row for part in layout.files for row in _rows(part)]
    return Listing(
        "What was read", ["File", "Found", "Read as", "Rows"], rows, " ".join(notes), wide=True
    )


def effects(file: DigFile) -> Listing | None:
    if not file.effects:
        return None
    rows = [
        [
            each.name,
            *(f"{n:,}" for n in (each.added, each.changed, each.repeated, each.unused)),
            _conflicts(each),
        ]
        for each in file.effects
    ]
    return Listing(
        "What each file of results did",
        ["File", "Added", "Changed", "Repeated", "Could not use", "Conflicts"],
        rows,
        "Counted in anomalies. A row cannot be used if its result is blank or pending, if an "
        "earlier result stands, or if it is of another survey unit.",
        wide=True,
    )


def not_used(files: Sequence[FileLayout]) -> list[str]:
    """A sentence for each file that has columns or sheets which play no part.

    A sheet of next digs repeats what was read from the list, and that is not worth a remark.
    """
    lines, read_before = [], {*files[0].headers} - {*files[0].unused_columns}
    for file in files:
        repeated = read_before if REASON_COLUMN in file.headers else ()
        columns = [header for header in file.unused_columns if header not in repeated]
        parts = [
            f"{_plural(noun, names)} {quoted(names)}"
            for noun, names in (("column", columns), ("sheet", file.unused_sheets))
            if names
        ]
        if parts:
            lines.append(f"Not used from {file.name}: {'; '.join(parts)}.")
    return lines


def effect_in_short(effect: FileEffect) -> str:
    return (
        f"{effect.name} added {count(effect.added, 'result')}, changed {effect.changed:,} "
        f"and could not use {effect.unused:,}."
    )


def hashes(file: DigFile) -> Listing:
    return Listing("Input files", ["File", "SHA-256"], file.hashes, wide=True)


def _rows(file: FileLayout) -> list[list[str]]:
    name = f"{file.name}, sheet {file.sheet}" if file.sheet else file.name
    read_as = {header: ROLES[role] for role, header in file.columns.items() if header}
    read_as = dict.fromkeys(file.result_columns, "A further find") | read_as
    read_as |= dict.fromkeys(file.evidence_columns, "Synthetic seeds")
    read_as = dict.fromkeys(file.prediction_columns, "From the ranking") | read_as
    for what, headers in file.describing.items():
        read_as = dict.fromkeys(headers, _OF_A_DIG[what]) | read_as
    by_use: dict[str, list[str]] = {}
    for header in file.headers:
        if header in read_as:
            by_use.setdefault(read_as[header], []).append(f"'{header}'")
    by_use["Not used"] = [f"'{header}'" for header in file.unused_columns]
    rows = [
        [name, f"{_plural('column', headers)} {name_all(headers)}", use, ""]
        for use, headers in by_use.items()
        if headers
    ]
    rows += [[file.name, f"sheet '{sheet}'", "Not used", ""] for sheet in file.unused_sheets]

    values = sorted(file.values, key=lambda value: -value.count)
    rest: dict[str, list[int]] = {}
    for number, value in enumerate(values):
        meaning = MEANINGS[value.role][str(value.meaning)]
        if number < _MOST_VALUES:
            rows.append([name, f"value '{value.value}'", meaning, f"{value.count:,}"])
        else:
            rest.setdefault(meaning, []).append(value.count)
    return rows + [
        [name, f"{len(counts):,} rarer values", meaning, f"{sum(counts):,}"]
        for meaning, counts in rest.items()
    ]


def _plural(noun: str, names: Sequence[str]) -> str:
    return f"{noun}s" if len(names) > 1 else noun


def _conflicts(effect: FileEffect) -> str:
    stands = {"later": "corrected", "earlier": "kept as it was", None: "unanswered"}
    return name_some(
        [f"{c.id} ({c.earlier} to {c.later}: {stands[c.stands]})" for c in effect.conflicts], 50
    )
