"""Uploading a list, and seeing what was understood."""

from typing import Any

from dash import ALL, Input, Output, callback, html, no_update
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.stopdig import uploaded as core
from dss_core.stopdig.formats.dig_file import DigFile
from dss_core.stopdig.formats.sheets import template
from dss_core.stopdig.formats.understood import Layout
from dss_core.stopdig.show import reading
from dss_core.stopdig.uploaded import ListSpec
from dss_core.tables.reading import MAX_ROWS
from pages._ui.widgets import (
    button,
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
from pages.stop_dig import choices
from pages.stop_dig.in_hand import IN_HAND, UNDO, InHand, in_hand, offer_undo

_MOST_LINES = 3  # about single files, above the verdict; the tables below have them all


def layout() -> Component:
    return html.Div(
        [
            row(
                drop_zone(
                    "dig-upload",
                    "Drop a ranked dig list, or browse",
                    f"CSV, TSV, XLSX, ODS or XLS, up to {MAX_ROWS:,} rows",
                ),
                drop_zone(
                    "results-upload",
                    "Add field results",
                    "If they are in a separate file; joined by ID",
                ),
                button("Template", "dig-template"),
            ),
            UNDO.layout(),
            live("dig-files"),
            folded("What was read: check or change it", live("dig-form"), fold_id="dig-fold"),
        ],
        className="part",
    )


@on_each(
    [Input("dig-upload", "data"), Input("results-upload", "data")],
    [Input({"type": "dig-remove", "file": ALL}, "n_clicks"), *choices.INPUTS],
    outputs=[IN_HAND.output, Output("results-upload-status", "children")],
    states=[IN_HAND.state],
)
def change_list(control: Any, value: Any, data: object) -> tuple[Any, str | None]:
    held = in_hand(data)
    before = held.spec
    if control == "dig-upload" and not (before.files and core.is_field_sheet(uploaded(value))):
        spec = ListSpec((uploaded(value),))
        offer_undo(held)
    elif control in ("dig-upload", "results-upload"):
        if not before.files:
            return no_update, "Upload the dig list first, then its results."
        spec = before.with_results(uploaded(value))
    elif control["type"] == "dig-remove":
        spec = before.without(control["file"])
        UNDO.offer(held, f"{before.files[control['file']].name} was removed.")
    else:
        spec = choices.answered(before, control, value)
    return no_update if spec == before else IN_HAND.write(held.changed_to(spec)), None


@callback(
    Output("dig-files", "children"),
    Output("dig-form", "children"),
    Output("dig-fold", "value"),
    IN_HAND.input,
)
def show_reading(data: object) -> tuple[list[Component | None], Component | None, Any]:
    held = in_hand(data)
    spec = held.spec
    understood, file, fault = None, None, None
    try:
        understood = core.layout(spec)
        if not any(question.blocks for question in understood.questions):
            file = core.dig_file(spec)
    except InputError as error:
        fault = problem(error, title="This list cannot be assessed")
    questions = file.questions if file else understood.questions if understood else []
    if questions:
        texts = [question.text for question in questions]
        fault = html.Div([problem(*texts, title="Answer below to get a verdict"), fault])
    form = choices.form(understood, file) if understood else choices.sheet_form(spec)
    extent = choices.extent(spec, None if questions else file)
    shown = [_files(held), fault, extent, *_remarks(understood, file)]
    return shown, form, "open" if fault and form else no_update


def _files(held: InHand) -> Component:
    spec = held.spec
    names = [
        html.Span(
            [
                html.Strong(upload.name),
                button("Remove", {"type": "dig-remove", "file": index}, size="compact-xs"),
            ],
            className="file",
        )
        for index, upload in enumerate(spec.files)
    ]
    hint = html.Span("Drop your own list above to replace it.", className="caption")
    return row(_unit(held), synthetic_badge() if spec.is_synthetic else None, *names or [hint])


def _unit(held: InHand) -> Component | None:
    if (unit := held.unit) is None:
        return None
    state, tone = ("changes not saved", "caution") if held.is_unsaved else ("saved", "good")
    return html.Span(
        [
            html.Strong(unit.name),
            f"in {unit.project_name}, revision {unit.number}",
            html.Span(state, className=f"mark {tone}"),
        ],
        id="dig-unit",
        className="file",
    )


def _remarks(understood: Layout | None, file: DigFile | None) -> list[Component]:
    if understood is None or file is None:
        return []
    lines = [
        *map(reading.effect_in_short, file.effects[-_MOST_LINES:]),
        *reading.not_used(understood.files)[:_MOST_LINES],
    ]
    warnings: list[Component] = [html.P(note, className="warning") for note in file.notes]
    return [*warnings, html.P(" ".join(lines), className="caption")] if lines else warnings


@download("dig-template")
def download_template() -> tuple[str, bytes]:
    return "dig-list-template.csv", template()
