"""Everything that redraws the form: presets, files, links, and adding or removing a class."""

from dataclasses import replace
from typing import Any

from dash import (
    ALL,
    Input,
    Output,
    callback,
    clientside_callback,
    dcc,
    html,
    no_update,
    set_props,
)
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.forecast.formats import scenarios
from dss_core.forecast.presets import PRESETS
from dss_core.tables.reading import Source
from pages._ui.widgets import choice, drop_zone, live, on_each, problem, told, uploaded
from pages.scenario import own_data, sharing
from pages.scenario.draft import DRAFT, UNDO, Draft, draft_in_hand
from pages.scenario.form import DRAWN, FORM, Form, action_id, field_id


def layout(linked: str | None) -> Component:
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
            told("scenario-link-error"),
            live(FORM),
            own_data.layout(),
            sharing.layout(),
            told("scenario-load-error"),
            drop_zone("scenario-upload", "Load a scenario", "A TOML file"),
            dcc.Store(id="scenario-linked", data=linked),
            DRAWN.component(),
        ],
        className="card controls part",
    )


# In the browser, so that what is typed is kept even while the server is down.
clientside_callback(
    """(values, drawn) => {
        if (!drawn || !values.length) return dash_clientside.no_update;
        const fields = dash_clientside.callback_context.inputs_list[0];
        const typed = Object.fromEntries(fields.map(({ id, value }) => [id.name, value]));
        return { ...drawn, values: { ...drawn.values, ...typed } };
    }""",
    DRAFT.output,
    Input(field_id(ALL), "value"),
    DRAWN.input,
)

# Once a link has been read, a reload must keep later edits instead of reading it again.
clientside_callback(
    "() => { if (location.search) history.replaceState(null, '', location.pathname); }",
    DRAWN.input,
    prevent_initial_call=True,
)


@callback(
    Output(FORM, "children"),
    DRAWN.output,
    Output("scenario-link-error", "children"),
    Input("scenario-linked", "data"),
    UNDO.restored,
    DRAFT.state,
)
def open_form(linked: str | None, restored: object, data: object) -> tuple[Any, ...]:
    draft, fault = draft_in_hand(data), None
    try:
        if linked and not restored:
            from_link = scenarios.read_scenario(Source("The link", str(linked).encode()))
            if data:
                UNDO.offer(draft, "The link replaced your scenario.")
            draft = Draft.of(from_link)
    except InputError as error:
        fault = problem(error)
    return Form(draft).groups(), DRAWN.write(draft), fault


@on_each(
    [Input("scenario-preset", "value")],
    [Input("scenario-upload", "data")],
    [Input(action_id(ALL, ALL, ALL), "n_clicks")],
    [Input({"type": "scenario-mode", "of": ALL}, "value")],
    outputs=[Output(FORM, "children"), DRAWN.output, Output("scenario-load-error", "children")],
    states=[DRAFT.state],
)
def redraw_form(source: Any, value: Any, data: object) -> tuple[Any, ...]:
    try:
        draft = _after(draft_in_hand(data), source, value)
    except InputError as error:
        return no_update, no_update, problem(error, title="Nothing was loaded")
    return Form(draft).groups(), DRAWN.write(draft), None


def _after(draft: Draft, source: Any, value: Any) -> Draft:
    if source == "scenario-preset":
        UNDO.offer(draft, f"Started from “{value}”. Your costs and your own data are kept.")
        set_props("scenario-preset", {"value": None})  # the next edit makes it no preset
        return Draft.of(PRESETS[value]).keeping(draft)
    if source == "scenario-upload":
        loaded = scenarios.read_scenario(uploaded(value).source())
        UNDO.offer(draft, f"{uploaded(value).name} replaced your scenario.")
        return Draft.of(loaded)
    if source == {"type": "scenario-mode", "of": "survey"}:
        return draft.with_survey(value)
    if source["type"] == "scenario-mode":
        return replace(draft, neighbours=value)
    if source["action"] == "add":
        return draft.with_class(source["side"])
    UNDO.offer(draft, "A class was removed.")
    return draft.without_class(source["side"], source["index"])
