"""The checklist's numbers, and the random validation sample."""

from dataclasses import replace
from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, ctx, dcc, html, no_update
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from dss_core.errors import InputError
from dss_core.stopdig import uploaded as core
from dss_core.stopdig.settings import StopSettings, ValidationDraw
from pages._ui.labels import in_page_words
from pages._ui.state import Store
from pages._ui.stop_settings import checklist_fields
from pages._ui.widgets import REMEMBERED, button, download, number, row, typed_number
from pages.stop_dig.in_hand import IN_HAND, in_hand
from pages.stop_dig.verdict import REQUEST

EARLIER_DRAWS = Store("stop-earlier-draws", dict[str, tuple[ValidationDraw, ...]])  # by list
_LABELS = {"seed": "Regulator's key", "after": "Draw from after rank"}


def layout() -> Component:
    checklist = checklist_fields("stop", StopSettings(), **REMEMBERED)
    sample = [
        dmc.TextInput(id="draw-seed", label=_LABELS["seed"], placeholder="Any word or number"),
        number(
            "draw-after",
            _LABELS["after"],
            None,
            "Blank: as when this key was first used, or else where digging stands.",
        ),
    ]
    return html.Div(
        [
            html.Section(
                [html.H3("Checklist settings"), html.Div(checklist, className="fields")],
                className="card part",
            ),
            html.Section(
                [
                    html.H3("Validation sample"),
                    html.P(
                        "The same key and rank always draw the same anomalies. Fill in the "
                        "sample's result column, then add it under “Add field results”.",
                        className="caption",
                    ),
                    html.Div(sample, className="fields"),
                    row(
                        button("Draw sample", "draw-start", main=True),
                        button("Download CSV", "draw-csv"),
                        button("Download XLSX", "draw-xlsx"),
                        button("Clear", "draw-clear"),
                    ),
                    html.P(id="draw-status", className="caption", role="status"),
                    dcc.Store(id="draw-of"),
                ],
                className="card part",
            ),
        ],
        className="cards",
    )


@callback(
    IN_HAND.also_output,
    EARLIER_DRAWS.output,
    Output("draw-seed", "error"),
    Input("draw-start", "n_clicks"),
    Input("draw-clear", "n_clicks"),
    State("draw-seed", "value"),
    State("draw-after", "value"),
    REQUEST.state,
    EARLIER_DRAWS.state,
    IN_HAND.state,
    prevent_initial_call=True,
)
def draw_sample(
    _start: int,
    _clear: int,
    seed: str | None,
    after: object,
    data: object,
    earlier: object,
    held: object,
) -> tuple[Any, Any, str | None]:
    if not ctx.triggered[0]["value"]:  # the buttons were drawn, not pressed
        return no_update, no_update, None
    if ctx.triggered_id == "draw-clear":
        return IN_HAND.write(replace(in_hand(held), draw=None)), no_update, None
    try:
        request, by_list = REQUEST.need(data), EARLIER_DRAWS.read(earlier) or {}
        known = (*by_list.get(request.spec.list_key, ()), request.settings.validation)
        size = request.settings.validation_digs
        if after in ("", None):
            stop_rank = core.assessment(request).claim.stop_rank
            draw = ValidationDraw(seed or "", stop_rank, size).as_first_drawn(filter(None, known))
        else:
            draw = ValidationDraw(seed or "", typed_number(after, "after", whole=True), size)
    except InputError as error:
        return no_update, no_update, in_page_words(error, _LABELS)
    by_list[request.spec.list_key] = (*by_list.get(request.spec.list_key, ()), draw)
    return IN_HAND.write(replace(in_hand(held), draw=draw)), EARLIER_DRAWS.write(by_list), None


@callback(
    Output("draw-status", "children"),
    *(Output(f"draw-{name}", "disabled") for name in ("csv", "xlsx", "clear")),
    IN_HAND.input,
)
def show_draw(data: object) -> tuple[Any, ...]:
    draw = in_hand(data).draw
    text = draw and f"Drawn with the key “{draw.seed}” after rank {draw.after_rank:,}. Keep both."
    return text, *[draw is None] * 3


@callback(
    Output("draw-seed", "value"),
    Output("draw-after", "value"),
    Output("draw-of", "data"),
    IN_HAND.input,
    State("draw-of", "data"),
)
def start_afresh_for_another_list(data: object, shown_for: str | None) -> tuple[Any, Any, str]:
    held = in_hand(data)
    if held.spec.list_key == shown_for:
        raise PreventUpdate
    return held.draw.seed if held.draw else "", "", held.spec.list_key


def _sample(name: str, data: object) -> tuple[str, bytes]:
    return name, core.verdict(REQUEST.need(data)).validation_sheet(name)


for _kind in ("csv", "xlsx"):
    download(f"draw-{_kind}", REQUEST.state)(partial(_sample, f"validation-sample.{_kind}"))
