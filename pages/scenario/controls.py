"""Everything that redraws the form: presets, files, links, and adding or removing a class."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, callback, clientside_callback, ctx, dcc, html, no_update
from dash.development.base_component import Component

from dss_core.emi.formats import read_library, read_sensor
from dss_core.emi.library import built_in_items
from dss_core.errors import InputError
from dss_core.forecast.formats import scenarios
from dss_core.forecast.presets import EXAMPLE, PRESETS
from dss_core.runtime.uploads import Upload
from dss_core.survey.formats import soundings
from dss_core.tables.reading import Source
from pages._ui.state import SCENARIO, Store
from pages._ui.widgets import (
    button,
    choice,
    download,
    drop_zone,
    folded,
    number,
    on_each,
    problem,
    row,
    typed_number,
    uploaded,
)
from pages.scenario.draft import OWN, Draft
from pages.scenario.form import Form, action_id, field_id

DRAFT = Store("scenario-draft", Draft)  # what has been typed
DRAWN = Store("scenario-drawn", Draft, "memory")  # what the form was last drawn from

_MAX_LINK = 30_000
_OWN_DATA = {
    "library": "Polarizabilities: time_ms, L1, L2, L3",
    "std": "Noise: time_ms, std",
    "backgrounds": "Noise: background soundings",
    "known item": "Noise: soundings of a known item",
    "sensor": "A sensor, as TOML",
}


def layout(linked: str | None) -> Component:
    own_data = folded(
        "Your own data",
        choice("own-kind", "The file holds", _OWN_DATA, "library", size="xs"),
        dmc.Autocomplete(
            id="own-item",
            label="The known item, if any",
            data=[*built_in_items()],
            value="ISO Small",
            size="xs",
        ),
        number(
            "own-factor",
            "Factor to the built-in units",
            None,
            "Leave blank only if both the noise and every item are yours.",
            size="xs",
        ),
        drop_zone(
            "own-upload",
            "Drop the file, or browse",
            "Choose what it holds first",
            soundings.MAX_BYTES,
        ),
        html.Div(id="own-error"),
    )
    return html.Section(
        [
            choice(
                "scenario-preset",
                "Start from",
                [*PRESETS],
                None,
                placeholder="Choose a preset",
                size="xs",
            ),
            html.Div(id="scenario-load-error"),
            html.Div(id="scenario-form", className="part"),
            own_data,
            row(
                button("Save as TOML", "scenario-save", size="xs"),
                dcc.Link("Link to this scenario", id="scenario-link", href="", target="_blank"),
            ),
            drop_zone("scenario-upload", "Load a scenario", "A TOML file"),
            dcc.Store(id="scenario-linked", data=linked),
            DRAWN.component(),
        ],
        className="card controls part",
    )


_REDRAWN = [
    Output("scenario-form", "children"),
    DRAWN.output,
    Output("scenario-load-error", "children"),
    Output("own-error", "children"),
]


@callback(*_REDRAWN, Input("scenario-linked", "data"), DRAFT.state)
def open_form(linked: str | None, data: object) -> tuple[Any, ...]:
    draft, fault = DRAFT.read(data) or Draft.of(EXAMPLE), None
    try:
        if linked:
            draft = Draft.of(scenarios.read_scenario(Source("The link", str(linked).encode())))
    except InputError as error:
        fault = problem(error)
    return Form(draft).groups(), DRAWN.write(draft), fault, None


@on_each(
    [
        Input("scenario-preset", "value"),
        Input("scenario-upload", "data"),
        Input("own-upload", "data"),
    ],
    [
        Input(action_id(ALL, ALL, ALL), "n_clicks"),
        Input({"type": "scenario-mode", "of": ALL}, "value"),
    ],
    outputs=_REDRAWN,
    states=[
        DRAWN.state,
        State(field_id(ALL), "value"),
        *(State(f"own-{name}", "value") for name in ("kind", "item", "factor")),
    ],
)
def redraw_form(
    source: Any, value: Any, drawn: object, values: list[Any], kind: str, item: str, factor: object
) -> tuple[Any, ...]:
    names = [each["id"]["name"] for each in ctx.states_list[1]]
    before = (DRAWN.read(drawn) or Draft.of(EXAMPLE)).with_values(
        dict(zip(names, values, strict=True))
    )
    try:
        if source == "own-upload":
            draft = _with_own_data(
                before,
                uploaded(value),
                kind,
                item,
                None if factor in ("", None) else typed_number(factor, "factor"),
            )
        else:
            draft = _after(before, source, value)
    except InputError as error:
        return (
            no_update,
            no_update,
            *(problem(error) if (source == "own-upload") == own else None for own in (False, True)),
        )
    return Form(draft).groups(), DRAWN.write(draft), None, None


def _after(draft: Draft, source: Any, value: Any) -> Draft:
    if source == "scenario-preset":
        return Draft.of(PRESETS[value])
    if source == "scenario-upload":
        return Draft.of(scenarios.read_scenario(uploaded(value).source()))
    if source == {"type": "scenario-mode", "of": "survey"}:
        return draft.with_survey(value)
    if source["type"] == "scenario-mode":
        return replace(draft, neighbours=value)
    if source["action"] == "add":
        return draft.with_class(source["side"])
    return draft.without_class(source["side"], source["index"])


def _with_own_data(
    draft: Draft, upload: Upload, kind: str, item: str, factor: float | None
) -> Draft:
    if kind == "library":
        added = scenarios.plain_data(read_library(upload.source(), factor))
        by_name = {each["name"]: each for each in [*draft.own.get("library", []), *added]}
        return replace(draft, own=draft.own | {"library": [*by_name.values()]})
    if kind == "sensor":
        key, value = "sensor", scenarios.plain_data(read_sensor(upload.source()))
    else:
        named = scenarios.NoiseFile(
            upload.name, kind, item if kind == "known item" else None, factor
        )
        key, value = (
            "noise",
            scenarios.plain_data(
                scenarios.noise_from_file(named, upload.path(), draft.equipment())
            ),
        )
    return replace(draft, own=draft.own | {key: value}).with_values({key: OWN})


# Once a link has been read, a reload must keep later edits instead of reading it again.
clientside_callback(
    "() => { if (location.search) history.replaceState(null, '', location.pathname); }",
    DRAFT.input,
    prevent_initial_call=True,
)


@callback(Output("scenario-link", "href"), Output("scenario-link", "style"), SCENARIO.input)
def update_link(data: object) -> tuple[str, dict[str, str]]:
    link = "/scenario?" + urlencode(
        {"toml": scenarios.write_scenario(SCENARIO.read(data) or EXAMPLE)}
    )
    return (link, {}) if len(link) < _MAX_LINK else ("", {"display": "none"})


@download("scenario-save", DRAFT.state)
def save(data: object) -> tuple[str, bytes]:
    return "scenario.toml", scenarios.write_scenario(DRAFT.need(data).scenario()).encode()
