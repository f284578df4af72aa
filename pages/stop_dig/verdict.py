"""The verdict, the settings that it follows, and the next digs."""

from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from dss_core.errors import InputError
from dss_core.stopdig import uploaded as core
from dss_core.stopdig.settings import StopSettings
from dss_core.stopdig.show import checklist
from dss_core.stopdig.show import summary as view
from dss_core.stopdig.show.charts import charts
from dss_core.stopdig.uploaded import StopRequest
from pages._ui.blocks import card, cards
from pages._ui.labels import in_page_words, marks
from pages._ui.state import Store
from pages._ui.stop_settings import (
    FIELDS,
    goal_fields,
    read_settings,
    show_only_the_goal_in_use,
    typed_settings,
)
from pages._ui.widgets import (
    REMEMBERED,
    button,
    download,
    live,
    problem,
    row,
)
from pages.stop_dig.in_hand import IN_HAND, in_hand

REQUEST = Store("stop-request", StopRequest, "memory")
HANDED_OVER = Store("stop-handed-over", StopSettings, "memory")  # a project's, to be taken up once


def layout() -> Component:
    settings = html.Section(
        [
            html.H2("What is required"),
            *goal_fields("stop", StopSettings(), **REMEMBERED),
            html.Div("Download the next digs", className="label"),
            row(
                button("CSV", "stop-next-csv", main=True),
                button("XLSX", "stop-next-xlsx", main=True),
            ),
            button("Report as PDF", "stop-pdf"),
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
            dcc.Store(id="stop-opened", data=True),
        ],
        id="stop-verdict",
        className="beside",
    )


@callback(
    HANDED_OVER.output,
    Output("stop-goal", "value"),
    *(Output(f"stop-{name}", "value") for name in FIELDS),
    Input("stop-opened", "data"),
    HANDED_OVER.state,
)
def take_up_settings(_: bool, data: object) -> tuple[Any, ...]:
    if (settings := HANDED_OVER.read(data)) is None:
        raise PreventUpdate
    goal, typed = typed_settings(settings)
    return None, goal, *typed.values()


show_only_the_goal_in_use("stop")


@callback(
    Output("stop-as-of", "max"),
    Output("stop-as-of", "value"),
    Output("stop-as-of", "marks"),
    Output("stop-verdict", "hidden"),
    IN_HAND.input,
)
def reset_replay(data: object) -> tuple[Any, ...]:
    try:
        file = core.dig_file(in_hand(data).spec)
    except InputError:
        return 1, 1, [], True
    dug = int(file.digs.dug.sum())
    marks = [{"value": at, "label": label} for at, label in {0: "0", dug: "now"}.items()]
    return dug, dug, marks, bool(file.questions)


@callback(
    output={
        "request": REQUEST.output,
        "answer": Output("stop-answer", "children"),
        "errors": {name: Output(f"stop-{name}", "error") for name in FIELDS},
        "no_details": Output("stop-details", "hidden"),
        "no_digs": [Output(f"stop-next-{kind}", "disabled") for kind in ("csv", "xlsx")],
    },
    inputs={
        "data": IN_HAND.input,
        "goal": Input("stop-goal", "value"),
        "typed": {name: Input(f"stop-{name}", "value") for name in FIELDS},
        "as_of": Input("stop-as-of", "value"),
        "dug": State("stop-as-of", "max"),
    },
)
def show_verdict(
    data: object, goal: str, typed: dict[str, Any], as_of: int, dug: int
) -> dict[str, Any]:
    errors: dict[str, str | None] = dict.fromkeys(FIELDS)
    held = in_hand(data)
    try:
        request = StopRequest(
            held.spec, read_settings(goal, typed, held.draw), as_of if as_of < dug else None
        )
        result = core.assessment(request)
    except InputError as error:
        errors = dict(zip(FIELDS, marks(error, FIELDS), strict=True))
        answer = problem(
            in_page_words(error, FIELDS), title="No verdict until this setting is mended"
        )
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
        "no_details": "open question" in result.claim.doubts,
        "no_digs": [not len(result.next_digs)] * 2,
    }


@callback(
    *(Output(f"stop-{name}", "children") for name in ("model", "more", "evidence")), REQUEST.input
)
def show_details(data: object) -> tuple[Any, Any, Any]:
    if (request := REQUEST.read(data)) is None:
        return None, None, None
    verdict = core.verdict(request)
    digs, result, separator = verdict.digs, verdict.assessment, verdict.file.layout.separator
    plots = charts(verdict.file, digs, result)
    first = [plots.pop(name, None) for name in ("confidence", "roc")]
    explain = html.P(dcc.Link("What do the ROC, a and b mean?", href="/roc?source=list"))
    return (
        [cards([*first, view.goals(result), view.published(result)], separator), explain],
        cards(plots.values()),
        cards([checklist.listing(digs, result), view.sampling(result)], separator),
    )


def _next_digs(name: str, data: object) -> tuple[str, bytes]:
    return name, core.verdict(REQUEST.need(data)).next_digs_sheet(name)


for _kind in ("csv", "xlsx"):
    download(f"stop-next-{_kind}", REQUEST.state)(partial(_next_digs, f"next-digs.{_kind}"))
