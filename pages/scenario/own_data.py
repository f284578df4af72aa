"""The user's own library, noise and sensor."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, ctx, no_update
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from dss_core.emi.formats import read_library, read_sensor
from dss_core.emi.library import built_in_items
from dss_core.errors import InputError, name_some
from dss_core.forecast.formats import scenarios
from dss_core.survey.formats import soundings
from pages._ui.labels import FACTOR, in_page_words
from pages._ui.widgets import (
    REMEMBERED,
    choice,
    done,
    drop_zone,
    folded,
    live,
    number,
    problem,
    typed_number,
    uploaded,
)
from pages.scenario.draft import DRAFT, OWN, Draft, OwnFile, draft_in_hand
from pages.scenario.form import DRAWN, FORM, Form

_KINDS = {
    "library": "Polarizabilities: time_ms, L1, L2, L3",
    "std": "Noise: time_ms, std",
    "backgrounds": "Noise: background soundings",
    "known item": "Noise: soundings of a known item",
    "sensor": "A sensor, as TOML",
}


def layout() -> Component:
    return folded(
        "Your own data",
        choice("own-kind", "The file holds", _KINDS, "library", size="xs", **REMEMBERED),
        dmc.Autocomplete(
            id="own-item",
            label="The known item, if any",
            data=[*built_in_items()],
            value="ISO Small",
            size="xs",
            **REMEMBERED,
        ),
        number(
            "own-factor",
            FACTOR,
            None,
            "Leave blank only if both the noise and every item are yours.",
            size="xs",
            **REMEMBERED,
        ),
        drop_zone(
            "own-upload",
            "Drop the file, or browse",
            "Choose what it holds first",
            soundings.MAX_BYTES,
        ),
        live("own-told", announce=True),
    )


@callback(
    Output(FORM, "children", allow_duplicate=True),
    DRAWN.also_output,
    Output("own-told", "children"),
    Input("own-upload", "data"),
    Input("own-item", "value"),
    Input("own-factor", "value"),
    State("own-kind", "value"),
    DRAFT.state,
    prevent_initial_call=True,
)
def read_own_file(upload: Any, item: str, factor: str, kind: str, data: object) -> tuple[Any, ...]:
    """A new file, or the last one again if its factor or its item has been changed."""
    draft = draft_in_hand(data)
    if is_new := "own-upload.data" in ctx.triggered_prop_ids:
        file = OwnFile(uploaded(upload), kind, item, factor)
    elif draft.last_file and draft.last_file.kind == kind:
        file = replace(draft.last_file, item=item, factor=factor)
    else:
        raise PreventUpdate
    try:
        draft, what = _with_file(draft, file)
    except InputError as error:
        if is_new:
            return no_update, no_update, problem(error)
        at_fault = replace(draft, fault=in_page_words(error))
        return no_update, DRAWN.write(at_fault), problem(error)
    units = f"with a factor of {factor}" if factor.strip() else "in your own units"
    text = f"Read {file.upload.name}{'' if kind == 'sensor' else f', {units}'}. {what}"
    draft = replace(draft, last_file=file, fault=None)
    return Form(draft).groups(), DRAWN.write(draft), done(text)


@callback(
    DRAWN.also_output,
    Output("own-factor", "value"),
    Input("own-kind", "value"),
    DRAFT.state,
    prevent_initial_call=True,
)
def turn_to_the_next_file(_kind: str, data: object) -> tuple[Any, str]:
    """The last file stays as it was last read, and its factor does not pass to the next."""
    if (draft := draft_in_hand(data)).last_file is None:
        raise PreventUpdate
    return DRAWN.write(replace(draft, last_file=None, fault=None)), ""


def _with_file(draft: Draft, file: OwnFile) -> tuple[Draft, str]:
    """And what came of it, in words."""
    upload = file.upload
    if file.kind == "sensor":
        sensor = read_sensor(upload.source())
        return _with_own(draft, "sensor", sensor), f"The sensor is now {sensor.name}."
    factor = typed_number(file.factor, "to_built_in") if file.factor.strip() else None
    if file.kind == "library":
        items = read_library(upload.source(), factor)
        names = name_some([each.name for each in items], 12)
        return draft.with_library(scenarios.plain_data(items)), f"“Item” now offers {names}."
    item = file.item if file.kind == "known item" else None
    named = scenarios.NoiseFile(upload.name, file.kind, item, factor)
    noise = scenarios.noise_from_file(named, upload.path(), draft.equipment())
    return _with_own(draft, "noise", noise), "The noise is now yours."


def _with_own(draft: Draft, key: str, value: object) -> Draft:
    own = draft.own | {key: scenarios.plain_data(value)}
    return replace(draft, own=own).with_values({key: OWN})
