"""Two score distributions and their ROC, linked by one threshold."""

from dataclasses import dataclass
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import Input, Output, callback, ctx, html, no_update
from dash.development.base_component import Component

from dss_core.arrays import Floats
from dss_core.errors import InputError
from dss_core.forecast import warm_up
from dss_core.forecast.performance import counts
from dss_core.roc import show as view
from dss_core.roc.binormal import BinormalFit, fit_binormal_counts
from dss_core.roc.detection import Gaussians
from dss_core.stopdig import uploaded as stop_dig
from dss_core.stopdig.settings import COST_PER_DIG, StopSettings
from dss_core.stopdig.uploaded import StopRequest
from pages._ui.blocks import card
from pages._ui.graph import figure
from pages._ui.labels import in_page_words, marks
from pages._ui.widgets import (
    REMEMBERED,
    as_typed,
    choice,
    live,
    number,
    problem,
    row,
    synthetic_badge,
    typed_number,
)
from pages.scenario import cached as forecast
from pages.scenario.draft import DRAFT
from pages.scenario.form import scenario_in_hand
from pages.stop_dig.in_hand import IN_HAND, in_hand

_SOURCES = {
    "example": "An example",
    "list": "The dig list in Stop-dig",
    "forecast": "The forecast in Scenario design",
}
_FIELDS = {
    "separation": "Separation",
    "spread": "Spread of the TOI",
    "toi_share": "Anomalies that are TOI (%)",
    "dig_cost": "Cost of a dig",
    "miss_cost": "Cost of a missed TOI",
}
_HELP = {
    "separation": "Of TOI from clutter, in clutter's spreads.",
    "spread": "1 is the same as clutter's.",
    "miss_cost": "A placeholder.",
}
_EXAMPLE = Gaussians(2.5)
_FITTED = {"separation": _EXAMPLE.separation, "spread": 1, "toi_share": 7}  # as in the example
_USUAL = _FITTED | {"dig_cost": COST_PER_DIG, "miss_cost": 50_000}


@dataclass(frozen=True)
class _Observed:
    fpf: Floats
    tpf: Floats
    fit: BinormalFit
    toi_share: float
    synthetic: bool


def layout(source: object) -> Component:
    controls = html.Section(
        [
            choice(
                "roc-source",
                "Start from",
                _SOURCES,
                str(source) if str(source) in _SOURCES else "example",
                **REMEMBERED,
            ),
            *(
                number(f"roc-{name}", label, _USUAL[name], _HELP.get(name), **REMEMBERED)
                for name, label in _FIELDS.items()
            ),
            dmc.Checkbox(
                id="roc-hull", label="Show my curve's concave hull", checked=False, **REMEMBERED
            ),
        ],
        className="card side",
    )
    slider = dmc.Slider(
        id="roc-threshold",
        min=-4,
        max=6,
        step=0.05,
        precision=2,
        value=1,
        updatemode="drag",
        thumbLabel="Threshold",
        **REMEMBERED,
    )
    plots = [
        card(view.distributions(_EXAMPLE, 1), "roc-scores"),
        card(view.roc(_EXAMPLE, 1, 1, None, hull=False), "roc-curve"),
    ]
    results = [
        live("roc-about"),
        live("roc-answer"),
        html.Div([html.Div("Move the threshold", className="label"), slider], className="card"),
        html.Div(plots, id="roc-plots", className="cards"),
    ]
    return html.Div([html.Div(results, className="part"), controls], className="beside")


def _observed(source: str, listed: object, scenario_data: object) -> _Observed | None:
    if source == "list":
        spec = in_hand(listed).spec
        result = stop_dig.assessment(StopRequest(spec, StopSettings()))
        share = result.claim.n_toi / result.claim.n_anomalies
        return _Observed(
            result.roc.fpf, result.roc.tpf, result.by_runs.tests.fit, share, spec.is_synthetic
        )
    if source == "forecast":
        if not warm_up.is_compiled():
            raise InputError("The physics is still being compiled. Try again in half a minute.")
        scenario = scenario_in_hand(scenario_data)
        curve, (n_toi, n_clutter) = forecast.forecast(scenario).curve, counts(scenario)
        fpf, tpf = np.append(curve.fpf, 1), np.append(curve.tpf, 1)
        fit = fit_binormal_counts(*(np.diff(np.round(1e4 * rate)) for rate in (fpf, tpf)))
        return _Observed(fpf, tpf, fit, n_toi / (n_toi + n_clutter), True)
    return None


@callback(
    Output("roc-about", "children"),
    *(Output(f"roc-{name}", "value") for name in _FITTED),
    Input("roc-source", "value"),
    IN_HAND.state,
    DRAFT.state,
)
def start_from(source: str, listed: object, scenario: object) -> tuple[Any, ...]:
    try:
        if (observed := _observed(source, listed, scenario)) is None:
            was_chosen = ctx.triggered_id == "roc-source"  # and not merely remembered
            return None, *(as_typed(v) if was_chosen else no_update for v in _FITTED.values())
        model, fit = Gaussians.of(observed.fit), observed.fit
    except InputError as error:
        return problem(error, title="The model below is not fitted to your curve"), *[no_update] * 3
    text = f"The model starts as the binormal fit to your curve: a {fit.a:.2f}, b {fit.b:.2f}."
    if source == "list":
        text += " Undug anomalies are taken as clutter."
    about = row(
        synthetic_badge() if observed.synthetic else None, html.Span(text, className="caption")
    )
    return (
        about,
        round(model.separation, 2),
        round(model.spread, 2),
        float(f"{100 * observed.toi_share:.2g}"),
    )


@callback(
    Output("roc-answer", "children"),
    Output("roc-scores", "figure"),
    Output("roc-curve", "figure"),
    Output("roc-plots", "hidden"),
    *(Output(f"roc-{name}", "error") for name in _FIELDS),
    Input("roc-threshold", "value"),
    Input("roc-hull", "checked"),
    Input("roc-source", "value"),
    *(Input(f"roc-{name}", "value") for name in _FIELDS),
    IN_HAND.state,
    DRAFT.state,
)
def follow(threshold: float, hull: bool, source: str, *arguments: Any) -> tuple[Any, ...]:
    *typed, listed, scenario = arguments
    try:
        separation, spread, share, *costs = (
            typed_number(value, name, one_percent=1 if name == "toi_share" else None)
            for name, value in zip(_FIELDS, typed, strict=True)
        )
        if not 0.001 <= share <= 99.999:
            raise InputError(
                f"toi_share is {share:g}; it must lie between 0 and 100.", field="toi_share"
            )
        model = Gaussians(separation, spread)
        cheapest, cost = model.cheapest_threshold(share / 100, *costs)
        answer = view.at_threshold(model, threshold, share / 100, best=cheapest, cost=cost)
    except InputError as error:
        fault = problem(in_page_words(error, _FIELDS))
        return fault, no_update, no_update, True, *marks(error, _FIELDS)
    try:
        observed = _observed(source, listed, scenario)
    except InputError:  # start_from reports it
        observed = None
    curve = view.roc(
        model, threshold, cheapest, (observed.fpf, observed.tpf) if observed else None, hull=hull
    )
    is_example = source == "example" and [separation, spread, share] == [*_FITTED.values()]
    return (
        [row(synthetic_badge()) if is_example else None, card(answer)],
        figure(view.distributions(model, threshold)),
        figure(curve),
        False,
        *[None] * len(_FIELDS),
    )
