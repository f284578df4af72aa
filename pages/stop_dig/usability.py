"""The quality record: planted seeds, finds, each objective, and what the analyst says of them."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, dcc, html, no_update
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.projects.rankings import is_record_of
from dss_core.stopdig import uploaded as core
from dss_core.stopdig.formats.choices import Correction
from dss_core.stopdig.settings import StopSettings
from dss_core.stopdig.show.usability import OBJECTIVES
from dss_core.stopdig.uploaded import ListSpec
from dss_core.survey.formats.record import read_record
from pages._ui.blocks import cards
from pages._ui.stop_settings import quality_fields
from pages._ui.widgets import (
    REMEMBERED,
    button,
    choice,
    choice_data,
    drop_zone,
    field_row,
    folded,
    live,
    on_each,
    problem,
    row,
    told,
    uploaded,
)
from pages.stop_dig.in_hand import IN_HAND, UNDO, in_hand
from pages.stop_dig.verdict import REQUEST

_FIELDS = (
    "failure-name",
    "failure-cause",
    "failure-action",
    "excuse-type",
    "excuse-reason",
    "hole-id",
    "hole-reason",
)
_NOTHING_TO_SHOW = (
    "This list says nothing of its quality. One from Classification does, and any list can be "
    "checked against a register of planted seeds."
)


def layout() -> list[Component]:
    files = row(
        drop_zone(
            "register-upload", "Add a register of planted seeds", "Type, position, depth and owner"
        ),
        drop_zone("record-upload", "Add the ranking's record", "If the classify command wrote it"),
        button("Remove the register", "register-remove"),
    )
    failure = field_row(
        choice("failure-name", "Objective that fails", [], None, w=380),
        dmc.TextInput(id="failure-cause", label="Cause", value="", w=300),
        dmc.TextInput(id="failure-action", label="Correction", value="", w=300),
        button("Record them", "failure-record"),
    )
    excuse = field_row(
        dcc.Link("Add the new munition type in Classification", href="/classification"),
        choice("excuse-type", "Or leave this type out", [], None),
        dmc.TextInput(id="excuse-reason", label="Because", value="", w=380),
        button("Record the reason", "excuse-record"),
    )
    hole = field_row(
        choice("hole-id", "Unresolved hole", [], None),
        dmc.TextInput(id="hole-reason", label="It need not be dug again, because", value="", w=460),
        button("Record the explanation", "hole-record"),
    )
    limits = html.Div(quality_fields("stop", StopSettings(), **REMEMBERED), className="fields")
    return [
        files,
        html.Div(hole, id="hole-form", hidden=True),
        html.Div(excuse, id="excuse-form", hidden=True),
        html.Div(failure, id="failure-form", hidden=True),
        told("usability-told"),
        live("stop-usability"),
        folded("Limits", limits),
    ]


@callback(
    Output("stop-usability", "children"),
    *(
        Output(name, part)
        for name in ("failure-name", "excuse-type", "hole-id")
        for part in ("data", "value")
    ),
    Output("failure-form", "hidden"),
    Output("excuse-form", "hidden"),
    Output("hole-form", "hidden"),
    Output("register-remove", "disabled"),
    REQUEST.input,
)
def show_usability(data: object) -> tuple[Any, ...]:
    if (request := REQUEST.read(data)) is None:
        return None, [], None, [], None, [], None, True, True, True, False
    verdict, spec = core.verdict(request), request.spec
    record, foreign = verdict.usability, [*verdict.assessment.claim.foreign_types]
    holes, blocks = [*verdict.assessment.claim.unresolved], record.blocks()
    attached = " ".join(
        f"{what}: {upload.name}."
        for what, upload in (("Register", spec.register), ("Record", spec.ranking))
        if upload
    )
    shown = [
        html.P(attached if blocks else _NOTHING_TO_SHOW, className="caption"),
        cards(blocks, verdict.file.layout.separator),
    ]
    return (
        shown,
        choice_data({name: OBJECTIVES[name][0] for name in record.failed}),
        next(iter([*record.uncorrected, *record.failed]), None),
        foreign,
        next(iter(foreign), None),
        holes,
        next(iter(holes), None),
        not record.failed,
        not foreign,
        not holes,
        spec.register is None,
    )


@on_each(
    [Input("register-upload", "data")],
    [Input("record-upload", "data")],
    [
        Input(name, "n_clicks")
        for name in ("register-remove", "failure-record", "excuse-record", "hole-record")
    ],
    outputs=[IN_HAND.output, Output("usability-told", "children")],
    states=[IN_HAND.state, *(State(name, "value") for name in _FIELDS)],
)
def add_to_the_record(source: str, value: Any, data: object, *typed: str) -> tuple[Any, Any]:
    held = in_hand(data)
    try:
        if not held.spec.files:
            raise InputError("Upload the dig list first.")
        spec = _changed(held.spec, source, value, *typed)
    except InputError as error:
        return no_update, problem(error, title="Nothing was changed")
    if held.spec.register not in (None, spec.register):
        UNDO.offer(held, "The earlier register was taken away.")
    return IN_HAND.write(replace(held, spec=spec)), None


def _changed(spec: ListSpec, source: str, value: Any, *typed: str) -> ListSpec:
    (failure, cause, action, kind, reason, hole, explanation), said = typed, spec.choices
    match source:
        case "register-upload":
            spec = replace(spec, register=uploaded(value))
            core.dig_file(spec)  # so that one that cannot be read is refused here
            return spec
        case "record-upload":
            if not is_record_of(read_record(uploaded(value).source()), core.dig_file(spec).digs):
                raise InputError(f"{uploaded(value).name} is the record of another ranking.")
            return replace(spec, ranking=uploaded(value))
        case "failure-record":
            corrections = said.corrections | {failure: Correction(cause.strip(), action.strip())}
            return replace(spec, choices=replace(said, corrections=corrections))
        case "excuse-record":
            excused = said.excused_types | {kind: reason.strip()}
            return replace(spec, choices=replace(said, excused_types=excused))
        case "hole-record":
            explained = said.explained_holes | {hole: explanation.strip()}
            return replace(spec, choices=replace(said, explained_holes=explained))
    return replace(spec, register=None)
