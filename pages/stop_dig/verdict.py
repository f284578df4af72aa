"""The verdict, the settings that it follows, and the next digs."""

from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, html
from dash.development.base_component import Component

from dss_core.cached import stop_dig as core
from dss_core.cached.stop_dig import ListSpec, StopRequest
from dss_core.errors import InputError
from dss_core.stopdig.assessment import reasons_to_dig
from dss_core.stopdig.goals import Goal
from dss_core.stopdig.sampling import ValidationDraw
from dss_core.stopdig.settings import StopSettings
from dss_core.views import stop_dig as view
from dss_core.views.stop_dig_charts import charts
from pages._ui.blocks import card, cards
from pages._ui.state import DIG_LIST, Store
from pages._ui.widgets import (
    REMEMBERED,
    button,
    choice,
    download,
    live,
    number,
    problem,
    row,
    typed_number,
)

REQUEST = Store("stop-request", StopRequest, "memory")
DRAW = Store("stop-draw", ValidationDraw)

_GOALS = {
    "none": "No TOI left",
    "max_left": "At most some left",
    "min_recovered": "A share recovered",
}
_FIELDS = (
    "confidence",
    "max_left",
    "min_recovered",
    "cost_per_dig",
    "clean_digs",
    "validation_digs",
    "analyst_stop_rank",
)


def layout() -> Component:
    usual = StopSettings()
    settings = html.Section(
        [
            html.H2("What is required"),
            number("stop-confidence", "Confidence (%)", 100 * usual.confidence, **REMEMBERED),
            choice("stop-goal", "Goal", _GOALS, "none", **REMEMBERED),
            number("stop-max_left", "Most TOI left", 1, display="none", **REMEMBERED),
            number("stop-min_recovered", "Least recovered (%)", 99, display="none", **REMEMBERED),
            number(
                "stop-cost_per_dig",
                "Cost of a dig",
                usual.cost_per_dig,
                "In your currency; 125 is a placeholder.",
                **REMEMBERED,
            ),
            html.Div("Download the next digs", className="label"),
            row(
                button("CSV", "stop-next-csv", main=True),
                button("XLSX", "stop-next-xlsx", main=True),
            ),
        ],
        className="card side",
    )
    replay = html.Div(
        [
            html.Div("Replay: the list after this many digs", className="label"),
            dmc.Slider(
                id="stop-as-of", min=0, max=1, value=1, thumbLabel="Digs to replay", mb="md"
            ),
        ],
        className="card",
    )
    return html.Div(
        [
            html.Div([live("stop-answer", announce=True), replay], className="part"),
            settings,
            REQUEST.component(),
            DRAW.component(),
        ],
        id="stop-verdict",
        className="beside",
    )


@callback(
    Output("stop-max_left", "display"),
    Output("stop-min_recovered", "display"),
    Input("stop-goal", "value"),
)
def show_goal_field(goal: str) -> list[str]:
    return ["block" if goal == name else "none" for name in ("max_left", "min_recovered")]


@callback(
    Output("stop-as-of", "max"),
    Output("stop-as-of", "value"),
    Output("stop-as-of", "marks"),
    Output("stop-verdict", "hidden"),
    DIG_LIST.input,
)
def reset_replay(data: object) -> tuple[Any, ...]:
    try:
        dug = int(core.dig_file(DIG_LIST.read(data) or ListSpec()).digs.dug.sum())
    except InputError:
        return 1, 1, [], True
    return dug, dug, [{"value": 0, "label": "0"}, {"value": dug, "label": "now"}], False


@callback(
    output={
        "request": REQUEST.output,
        "answer": Output("stop-answer", "children"),
        "errors": {name: Output(f"stop-{name}", "error") for name in _FIELDS},
        "no_details": Output("stop-details", "hidden"),
        "no_digs": [Output(f"stop-next-{kind}", "disabled") for kind in ("csv", "xlsx")],
    },
    inputs={
        "data": DIG_LIST.input,
        "draw": DRAW.input,
        "goal": Input("stop-goal", "value"),
        "typed": {name: Input(f"stop-{name}", "value") for name in _FIELDS},
        "as_of": Input("stop-as-of", "value"),
        "dug": State("stop-as-of", "max"),
    },
)
def show_verdict(
    data: object, draw: object, goal: str, typed: dict[str, Any], as_of: int, dug: int
) -> dict[str, Any]:
    errors: dict[str, str | None] = dict.fromkeys(_FIELDS)
    spec = DIG_LIST.read(data) or ListSpec()
    try:
        request = StopRequest(
            spec, _settings(goal, typed, DRAW.read(draw)), as_of if as_of < dug else None
        )
        result = core.assessment(request)
    except InputError as error:
        if error.field in errors:
            errors[error.field] = str(error)
        answer = problem(error, title="No verdict until this setting is mended")
        return {
            "request": None,
            "answer": answer,
            "errors": errors,
            "no_details": error.field not in errors,
            "no_digs": [True] * 2,
        }
    replaying = html.P(
        f"Replay: this is the verdict after {as_of:,} of {dug:,} digs.", className="warning"
    )
    return {
        "request": REQUEST.write(request),
        "answer": [replaying if as_of < dug else None, card(view.answer(result))],
        "errors": errors,
        "no_details": False,
        "no_digs": [not len(result.next_digs)] * 2,
    }


def _settings(goal: str, typed: dict[str, Any], draw: ValidationDraw | None) -> StopSettings:
    def whole(name: str) -> int:
        return int(typed_number(typed[name], name, whole=True))

    def share(name: str) -> float:
        return round(float(typed_number(typed[name], name)) / 100, 10)

    return StopSettings(
        share("confidence"),
        Goal(
            whole("max_left") if goal == "max_left" else 0,
            share("min_recovered") if goal == "min_recovered" else None,
        ),
        typed_number(typed["cost_per_dig"], "cost_per_dig"),
        whole("clean_digs"),
        whole("validation_digs"),
        None if typed["analyst_stop_rank"] in ("", None) else whole("analyst_stop_rank"),
        draw,
    )


@callback(Output("stop-model", "children"), Output("stop-evidence", "children"), REQUEST.input)
def show_details(data: object) -> tuple[Component | None, Component | None]:
    if (request := REQUEST.read(data)) is None:
        return None, None
    result = core.assessment(request)
    plots = charts(core.dig_file(request.spec), core.digs(request), result)
    return cards([*plots[:2], *view.model_tables(result), *plots[2:]]), cards(view.evidence(result))


def _next_digs(name: str, data: object) -> tuple[str, bytes]:
    request = REQUEST.need(data)
    result = core.assessment(request)
    reasons = reasons_to_dig(core.digs(request), result)
    return name, core.sheet(name, request.spec, result.next_digs, reasons)


for _kind in ("csv", "xlsx"):
    download(f"stop-next-{_kind}", REQUEST.state)(partial(_next_digs, f"next-digs.{_kind}"))
