"""Uploading a list, and seeing and changing what was understood."""

from dataclasses import replace
from typing import Any

from dash import ALL, Input, Output, callback, html, no_update
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.stopdig import entry as core
from dss_core.stopdig.entry import ListSpec
from dss_core.stopdig.formats.dig_file import template
from dss_core.stopdig.formats.layout import FileLayout, Layout
from dss_core.stopdig.formats.vocabulary import MEANINGS, ROLES
from dss_core.tables.reading import MAX_ROWS, AmbiguousSheetError
from pages._ui.state import DIG_LIST
from pages._ui.widgets import (
    button,
    choice,
    download,
    drop_zone,
    folded,
    live,
    on_each,
    problem,
    row,
    synthetic_badge,
    uploaded,
)

_NO_COLUMN = "(none)"


def layout() -> Component:
    return html.Div(
        [
            row(
                drop_zone(
                    "dig-upload",
                    "Drop a ranked dig list, or browse",
                    f"CSV, TSV or XLSX, up to {MAX_ROWS:,} rows",
                ),
                drop_zone(
                    "results-upload",
                    "Add field results",
                    "If they are in a separate file; joined by ID",
                ),
                button("Template", "dig-template"),
            ),
            live("dig-files"),
            folded("What was read: check or change it", live("dig-form"), fold_id="dig-fold"),
        ],
        className="part",
    )


def _control(kind: str, file: int = 0, key: str | int = "") -> dict[str, Any]:
    return {"type": "dig-choice", "kind": kind, "file": file, "key": key}


@on_each(
    [Input("dig-upload", "data"), Input("results-upload", "data")],
    [
        Input({"type": "dig-remove", "file": ALL}, "n_clicks"),
        Input({"type": "dig-choice", "kind": ALL, "file": ALL, "key": ALL}, "value"),
    ],
    outputs=[DIG_LIST.output, Output("results-upload-status", "children")],
    states=[DIG_LIST.state],
)
def change_list(control: Any, value: Any, data: object) -> tuple[Any, str | None]:
    before = DIG_LIST.read(data) or ListSpec()
    if control == "dig-upload" and not (before.files and core.is_field_sheet(uploaded(value))):
        spec = ListSpec((uploaded(value),))
    elif control in ("dig-upload", "results-upload"):
        if not before.files:
            return no_update, "Upload the dig list first, then its results."
        spec = replace(before, files=(*before.files, uploaded(value)))
    elif control["type"] == "dig-remove":
        spec = before.without(control["file"])
    else:
        spec = _with_choice(before, control, value)
    return no_update if spec == before else DIG_LIST.write(spec), None


def _with_choice(spec: ListSpec, control: dict[str, Any], value: str) -> ListSpec:
    choices, file, key = spec.choices, control["file"], control["key"]
    match control["kind"]:
        case "sheet":
            choices = choices.with_sheet(file, value)
        case "column":
            choices = choices.with_column(file, key, "" if value == _NO_COLUMN else value)
        case "score":
            choices = replace(choices, toi_score=value)
        case _:
            meaning = core.layout(spec).values[key]
            choices = choices.with_meaning(meaning.role, meaning.value, value)
    return replace(spec, choices=choices)


@callback(
    Output("dig-files", "children"),
    Output("dig-form", "children"),
    Output("dig-fold", "value"),
    DIG_LIST.input,
)
def show_reading(data: object) -> tuple[list[Component], Component | None, Any]:
    spec, form, index = DIG_LIST.read(data) or ListSpec(), None, 0
    files = [synthetic_badge() if spec.is_synthetic else None]
    files += [
        html.Span(
            [
                html.Strong(upload.name),
                button("Remove", {"type": "dig-remove", "file": i}, size="compact-xs"),
            ],
            className="file",
        )
        for i, upload in enumerate(spec.files)
    ]
    if not spec.files:
        files.append(html.Span("Drop your own list above to replace it.", className="caption"))
    try:
        for index in range(len(spec.files)):
            core.table(spec, index)
        understood = core.layout(spec)
        form = _form(understood)
        if understood.questions:
            asked = problem(
                *(question.text for question in understood.questions),
                title="Answer below to get a verdict",
            )
            return [row(*files), asked], form, "open"
        notes = [html.P(note, className="warning") for note in core.dig_file(spec).notes]
    except AmbiguousSheetError as error:
        return (
            [row(*files), problem(error)],
            row(choice(_control("sheet", index), "Sheet", error.sheets, None)),
            "open",
        )
    except InputError as error:
        return (
            [row(*files), problem(error, title="This list cannot be assessed")],
            form,
            "open" if form else None,
        )
    return [row(*files), *notes], form, no_update


def _form(understood: Layout) -> Component:
    parts: list[Component] = []
    for index, file in enumerate(understood.files):
        meanings = [
            choice(
                _control("meaning", index, i),
                f"{ROLES[value.role]} “{value.value[:40] or 'blank'}”",
                MEANINGS[value.role],
                value.meaning,
                f"{value.count:,} rows",
                error=None if value.meaning else "Say what this means.",
            )
            for i, value in enumerate(understood.values)
            if value.file == index
        ]
        parts += [
            html.H3(f"{file.name}: {file.n_rows:,} rows"),
            html.Div(_columns(index, file, understood), className="fields"),
            html.Div(meanings, className="fields"),
        ]
    return html.Div(parts, className="part")


def _columns(index: int, file: FileLayout, understood: Layout) -> list[Component]:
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
    if index == 0 and understood.ordered_by_score:
        ends = {"high": "High scores", "low": "Low scores"}
        error = None if understood.toi_score else "Tools differ, so this is never guessed."
        fields.insert(
            0, choice(_control("score"), "Most TOI-like", ends, understood.toi_score, error=error)
        )
    return fields


@download("dig-template")
def download_template() -> tuple[str, bytes]:
    return "dig-list-template.csv", template()
