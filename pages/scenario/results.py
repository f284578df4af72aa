"""The forecast, which follows the form as it is typed in."""

from secrets import token_hex
from typing import Any

import dash_mantine_components as dmc
from dash import (
    ALL,
    ClientsideFunction,
    Input,
    Output,
    State,
    callback,
    clientside_callback,
    ctx,
    dcc,
    html,
    no_update,
    set_props,
)
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from dss_core.display.blocks import CLUTTER_DUG, TOI_FOUND, Block, Chart
from dss_core.errors import InputError
from dss_core.forecast.scenario import Scenario
from dss_core.forecast.show import charts
from dss_core.forecast.show import summary as view
from pages._ui.blocks import card, cards
from pages._ui.graph import figure
from pages._ui.shell import aria
from pages._ui.state import Store
from pages._ui.undo import Undo
from pages._ui.widgets import button, download, live, problem, row, tab_value
from pages.scenario import cached as core
from pages.scenario.draft import DRAFT
from pages.scenario.form import field_id, fields_at_fault, in_form_words, scenario_in_hand

SCENARIO = Store("scenario-valid", Scenario, "memory")  # None while the form is invalid
_PAUSED = Store("scenario-paused", Scenario, "memory")  # follows SCENARIO once typing pauses
SETTLED = Store("scenario-settled", Scenario, "memory")  # and then once its forecast is whole
_REFINED = Store("scenario-refined", str, "memory")  # changes as a provisional one is replaced
_PINS = Store("scenario-pins", list[tuple[str, Scenario]])
_UNDO_PINS = Undo(_PINS)
_MOST_PINS = 6
TWO_OBJECTS = "Two objects"  # a tab


def answer() -> Component:
    stores = [each.component() for each in (SCENARIO, _PAUSED, SETTLED, _REFINED)]
    return html.Div([live("scenario-answer", announce=True), *stores], className="part")


def depth_and_cost() -> list[Component]:
    return [live("scenario-tables"), row(button("Report as PDF", "scenario-pdf"))]


def comparing() -> list[Component]:
    pin = row(
        dmc.TextInput(
            id="pin-name",
            placeholder="A name, if you like",
            size="xs",
            **aria(label="Name of the pin"),
        ),
        button("Pin to compare", "pin-add", size="xs"),
        button("Clear pins", "pin-clear", size="xs"),
    )
    roc = card(
        Chart(charts.ROC_TITLE, CLUTTER_DUG, TOI_FOUND, caption=charts.ROC_CAPTION), "scenario-roc"
    )
    stores = [_PINS.component(), _UNDO_PINS.kept.component()]
    return [pin, _UNDO_PINS.layout(), roc, live("scenario-pinned"), *stores]


@callback(
    SCENARIO.output,
    Output("scenario-answer", "children"),
    Output("scenario-roc", "figure"),
    Output("scenario-results", "hidden"),
    Output(field_id(ALL), "error"),
    DRAFT.input,
    _PINS.input,
    _REFINED.input,
    State(field_id(ALL), "error"),
    SCENARIO.state,
)
def follow_form(
    data: object, pins: object, _refined: object, shown: list[str | None], before: object
) -> tuple[Any, ...]:
    if not shown:  # the form is not drawn yet
        raise PreventUpdate
    names, draft = [each["id"]["name"] for each in ctx.states_list[0]], DRAFT.need(data)
    try:
        scenario = draft.scenario()
        result = core.at_once(scenario)
    except InputError as error:
        message, culprits = in_form_words(error, draft), fields_at_fault(error, draft)
        marks = [message if [name] == culprits[-1:] else None for name in names]
        fault = problem(message, title="No forecast until this is mended")
        return None, fault, no_update, True, _changes(marks, shown)
    pinned = [(name, core.at_once(each)) for name, each in _PINS.read(pins) or []]
    return (
        no_update if scenario == SCENARIO.read(before) else SCENARIO.write(scenario),
        card(view.answer(result)),
        figure(charts.roc(result, pinned)),
        False,
        _changes([None] * len(names), shown),
    )


def _changes(wanted: list[Any], shown: list[Any]) -> list[Any]:
    """Setting a property redraws its field, even to the same value."""
    return [no_update if new == old else new for new, old in zip(wanted, shown, strict=True)]


clientside_callback(ClientsideFunction("uxo", "settle"), _PAUSED.output, SCENARIO.input)


@callback(SETTLED.output, _PAUSED.input)
def refine(data: object) -> object:
    """As an output, _REFINED would mark the provisional answer out of date, though it is not."""
    if scenario := _PAUSED.read(data):
        core.forecast(scenario)
        set_props(_REFINED.id, {"data": token_hex(4)})
    return data


@callback(Output("scenario-tables", "children"), SETTLED.input)
def show_tables(data: object) -> list[Component] | None:
    if (scenario := SETTLED.read(data)) is None:
        return None
    result = core.forecast(scenario)
    return [card(view.depths(result, core.reaches(scenario))), card(view.costs(result))]


@callback(Output("scenario-details", "children"), SETTLED.input)
def show_details(data: object) -> list[Component] | None:
    if (scenario := SETTLED.read(data)) is None:
        return None
    match = core.forecast(scenario).match
    blocks: list[Block | None] = [
        charts.cost_by_depth(core.by_clearance_depth(scenario)),
        charts.by_depth(core.reaches(scenario)),
        charts.by_separation(core.by_separation(scenario)) if match else None,
        charts.polarizabilities(core.typical(scenario), scenario.method),
        charts.statistic(match) if match else None,
        charts.sketch(scenario),
        view.ceiling(core.forecast(scenario).ceilings),
        view.inputs(scenario),
    ]
    return [
        cards(blocks),
        html.P(dcc.Link("What do the ROC, its area and d′ mean?", href="/roc?source=forecast")),
    ]


@callback(
    _PINS.output,
    Input("pin-add", "n_clicks"),
    Input("pin-clear", "n_clicks"),
    State("pin-name", "value"),
    DRAFT.state,
    _PINS.state,
    prevent_initial_call=True,
)
def change_pins(_add: int, _clear: int, name: str | None, data: object, pinned: object) -> Any:
    pins = _PINS.read(pinned) or []
    if ctx.triggered_id == "pin-clear":
        _UNDO_PINS.offer(pins, "The pins were cleared.")
        return []
    if len(pins) == _MOST_PINS:
        raise InputError(f"At most {_MOST_PINS} scenarios can be pinned. Clear the pins first.")
    return _PINS.write([*pins, (name or f"Pin {len(pins) + 1}", scenario_in_hand(data))])


@callback(Output("scenario-pinned", "children"), _PINS.input, SETTLED.input)
def show_pins(pinned: object, data: object) -> list[Component]:
    pins, scenario = _PINS.read(pinned) or [], SETTLED.read(data)
    if scenario is None:
        return []
    noise = card(charts.noise(scenario, pins))
    if not pins:
        return [noise]
    forecasts = [(name, core.forecast(each)) for name, each in [("Now", scenario), *pins]]
    return [card(view.comparison(forecasts)), noise]


@callback(Output("scenario-pairs", "children"), SETTLED.input, Input("scenario-tabs", "value"))
def show_pairs(data: object, tab: str) -> list[Component] | None:
    """Twelve charts are slow to draw, so they wait until their tab is open."""
    if tab != tab_value(TWO_OBJECTS) or (scenario := SETTLED.read(data)) is None:
        return None
    caption = html.P(
        "As in Figures 6 and 7 of SERDP MR-2226: 99% intervals by this scenario's forecast method, "
        "over each object lying and standing.",
        className="caption",
    )
    return [caption, cards(charts.two_objects(core.pairs(scenario)))]


@download("scenario-pdf", DRAFT.state)
def download_report(data: object) -> tuple[str, bytes]:
    return "forecast.pdf", core.report(scenario_in_hand(data))
