"""The controls by which a user answers questions about their files."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, html
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.stopdig import uploaded as core
from dss_core.stopdig.formats.choices import EVERY_CONFLICT, FIND, IGNORE, FileChoices
from dss_core.stopdig.formats.dig_file import DigFile
from dss_core.stopdig.formats.results import Conflict
from dss_core.stopdig.formats.understood import FileLayout, Layout
from dss_core.stopdig.formats.vocabulary import MEANINGS, ROLES
from dss_core.stopdig.show import reading
from dss_core.stopdig.uploaded import ListSpec
from pages._ui.blocks import card
from pages._ui.labels import in_page_words
from pages._ui.shell import tell
from pages._ui.widgets import choice, row, typed_number

INPUTS = [
    Input({"type": "dig-choice", "kind": ALL, "file": ALL, "key": ALL}, "value"),
    Input({"type": "dig-whole", "kind": ALL}, "checked"),
]
_NO_COLUMN, _ANOMALIES = "(none)", "Or, anomalies on the whole list"
_MOST_SHOWN = 40  # values or conflicts of one file; those still to be answered come first
_STANDS = {"later": "This file corrects it", "earlier": "The earlier result stands"}


def _control(kind: str, file: int = 0, key: str | int = "") -> dict[str, Any]:
    """A user's text cannot be part of an ID, so columns, values and conflicts go by number."""
    return {"type": "dig-choice", "kind": kind, "file": file, "key": key}


def answered(spec: ListSpec, control: dict[str, Any], value: Any) -> ListSpec:
    choices, kind = spec.choices, control["kind"]
    if kind == "whole":
        return replace(spec, choices=replace(choices, whole_list=value))
    if kind == "anomalies":
        try:
            n = typed_number(value, "n_anomalies", whole=True) if value.strip() else None
        except InputError as error:  # the number given before no longer stands
            tell(in_page_words(error, {"n_anomalies": _ANOMALIES}), "red")
            n = None
        return replace(spec, choices=replace(choices, n_anomalies=n))
    if kind in ("toi_score", "unit"):
        return replace(spec, choices=replace(choices, **{kind: value}))
    index, key = control["file"], control["key"]
    choices = choices.with_file(index, _answered_for_file(spec, kind, index, key, value))
    if index == 0 and choices != spec.choices:
        # These were said of another column, or of another sheet.
        if kind == "sheet" or key == "score":
            choices = replace(choices, toi_score=None)
        if kind == "sheet" or key == "unit":
            choices = replace(choices, unit=None)
        if kind == "sheet" or key == "result":
            choices = replace(choices, whole_list=False)
    return replace(spec, choices=choices)


def _answered_for_file(spec: ListSpec, kind: str, index: int, key: Any, value: str) -> FileChoices:
    told = spec.choices.for_file(index)
    match kind:
        case "sheet":
            return told if value == told.sheet else FileChoices(sheet=value)
        case "column":
            return told.with_column(key, "" if value == _NO_COLUMN else value)
        case "lookalike":
            return told.with_column(value, core.layout(spec).files[index].headers[key])
        case "other_results":
            return replace(told, other_results=value)
        case "conflict":
            if key == EVERY_CONFLICT:
                return replace(told, on_conflict={EVERY_CONFLICT: value})
            conflict = core.dig_file(spec).effects[index - 1].conflicts[key]
            return replace(told, on_conflict=told.on_conflict | {conflict.id: value})
        case _:
            meaning = core.layout(spec).files[index].values[key]
            return told.with_meaning(meaning.role, meaning.value, value)


def sheet_form(spec: ListSpec) -> Component | None:
    """For files that could not be read, perhaps because the wrong sheet was chosen."""
    fields = [
        choice(_control("sheet", index), f"Sheet of {file.name}", names, told.sheet)
        for index, file in enumerate(spec.files)
        if len(names := core.sheet_names(file)) > 1 and (told := spec.choices.for_file(index))
    ]
    return row(*fields) if fields else None


def extent(spec: ListSpec, file: DigFile | None) -> Component | None:
    """Shown while the file may be only part of a list, and once the user has said otherwise."""
    choices = spec.choices
    in_doubt = file is not None and bool({*file.digs.doubts} - {"open question"})
    if not (in_doubt or choices.whole_list or choices.n_anomalies is not None):
        return None
    whole = dmc.Checkbox(
        id={"type": "dig-whole", "kind": "whole"},
        label="This is the whole list, and these are dig results",
        checked=choices.whole_list,
    )
    number = dmc.TextInput(
        id=_control("anomalies"),
        label=_ANOMALIES,
        value="" if choices.n_anomalies is None else str(choices.n_anomalies),
        debounce=True,
        placeholder="Then press Enter",
        inputProps={"inputMode": "numeric"},
        className="inline-field",
    )
    return html.Div([whole, number], className="card row asking" if in_doubt else "row")


def form(understood: Layout, file: DigFile | None) -> Component:
    parts: list[Component] = []
    for index, layout in enumerate(understood.files):
        told = understood.choices.for_file(index)
        conflicts = file.effects[index - 1].conflicts if file and index else []
        groups = [
            [*_conflicts(index, conflicts, told), *_lookalikes(index, layout)],
            [*_of_the_list(understood, index), *_columns(index, layout)],
            _meanings(index, layout, told),
        ]
        parts.append(html.H3(f"{layout.name}: {layout.n_rows:,} rows"))
        parts += [html.Div(fields, className="fields") for fields in groups if fields]
        parts += [html.P(line, className="caption") for line in reading.not_used([layout])]
    if file and (effects := reading.effects(file)):
        parts.append(card(effects, separator=understood.separator))
    return html.Div(parts, className="part")


def _of_the_list(understood: Layout, index: int) -> list[Component]:
    fields, choices = [], understood.choices
    if index == 0 and understood.ordered_by_score:
        ends = {"high": "High scores", "low": "Low scores"}
        error = None if choices.toi_score else "Tools differ, so this is never guessed."
        fields.append(
            choice(_control("toi_score"), "Most TOI-like", ends, choices.toi_score, error=error)
        )
    if index == 0 and understood.units:
        error = None if choices.unit else "Choose one."
        fields.append(
            choice(_control("unit"), "Unit to assess", understood.units, choices.unit, error=error)
        )
    return fields


def _columns(index: int, file: FileLayout) -> list[Component]:
    fields = [
        choice(
            _control("column", index, role),
            f"{ROLES[role]} column",
            [_NO_COLUMN, *file.headers],
            header or _NO_COLUMN,
        )
        for role, header in file.columns.items()
    ]
    if len(file.sheets) > 1:
        fields.insert(0, choice(_control("sheet", index), "Sheet", file.sheets, file.sheet))
    return fields


def _lookalikes(index: int, file: FileLayout) -> list[Component]:
    fields = []
    for header, role in (dict.fromkeys(file.other_columns, FIND) | file.lookalikes).items():
        use = "Use it as a further find" if role == FIND else f"Use it as: {ROLES[role]}"
        told = file.other_columns.get(header)
        fields.append(
            choice(
                _control("lookalike", index, file.headers.index(header)),
                f"Column “{header[:40]}”",
                {role: use, IGNORE: "Ignore it"},
                told,
                error=None if told else "Say whether to use it.",
                className="double",
            )
        )
    return fields


def _meanings(index: int, file: FileLayout, told: FileChoices) -> list[Component]:
    numbered = sorted(enumerate(file.values), key=lambda each: each[1].meaning is not None)
    fields = [
        choice(
            _control("meaning", index, number),
            f"{ROLES[value.role]} “{value.value[:80] or 'blank'}”",
            MEANINGS[value.role],
            value.meaning,
            f"{value.count:,} rows",
            error=None if value.meaning else "Say what this means.",
        )
        for number, value in sorted(numbered[:_MOST_SHOWN], key=lambda each: each[0])
    ]
    n_open = sum(value.meaning is None and value.role == "result" for value in file.values)
    if n_open > 3 or told.other_results:
        others = choice(
            _control("other_results", index),
            "Every other result in free text",
            MEANINGS["result"],
            told.other_results,
            f"{n_open:,} are open. Any that speaks of a munition is still asked about.",
            className="double",
        )
        fields.insert(0, others)
    if (n_hidden := len(numbered) - _MOST_SHOWN) > 0:
        text = f"{n_hidden:,} more values; open ones appear as you answer these."
        fields.append(html.P(text, className="caption"))
    return fields


def _conflicts(index: int, conflicts: list[Conflict], told: FileChoices) -> list[Component]:
    numbered = sorted(enumerate(conflicts), key=lambda each: each[1].stands is not None)
    fields = [
        choice(
            _control("conflict", index, number),
            f"{conflict.id}: {conflict.earlier} to {conflict.later}",
            _STANDS,
            conflict.stands,
            error=None if conflict.stands else "Say which stands.",
            className="double",
        )
        for number, conflict in sorted(numbered[:_MOST_SHOWN], key=lambda each: each[0])
    ]
    if len(conflicts) > 1:
        every = choice(
            _control("conflict", index, EVERY_CONFLICT),
            f"All {len(conflicts):,} conflicts",
            _STANDS,
            told.on_conflict.get(EVERY_CONFLICT),
            className="double",
        )
        fields.insert(0, every)
    return fields
