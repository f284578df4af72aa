"""The DDD and what lies behind it, and the ways on to the other two jobs."""

from functools import partial
from html import unescape
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, html, no_update
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.projects import store
from dss_core.projects.accounts import Actor
from dss_core.projects.history import SavedDifficulty
from dss_core.survey.ddd import SiteMetrics
from dss_core.survey.show import difficulty as view
from dss_core.survey.show import site_analysis as details
from dss_core.survey.show.report import difficulty_report
from dss_core.survey.site import SiteAnalysis
from pages._ui.blocks import card, cards
from pages._ui.jobs import JobPanel
from pages._ui.saving import SavePanel
from pages._ui.shell import NAVIGATE
from pages._ui.state import DIG_LIST, Store
from pages._ui.widgets import button, download, live, problem, row
from pages.difficulty import cached as core
from pages.difficulty.cached import SiteSpec
from pages.difficulty.source import CHOSEN, Chosen
from pages.scenario.controls import DRAFT
from pages.scenario.draft import Draft

_TO_INVERT = Store("site-to-invert", SiteSpec, "memory")
_READY = Store("site-ready", SiteSpec, "memory")  # its analysis can be had at once
_PANEL = JobPanel(
    "site-inversion", "Invert the soundings", _TO_INVERT, core.inversion_job, lambda *_: None
)


def _rated(data: object) -> tuple[tuple[SiteMetrics, ...], SiteAnalysis | None, bool]:
    """The sites in view, their analysis if they have one, and whether they are synthetic."""
    chosen = CHOSEN.read(data) or Chosen()
    if chosen.metrics:
        return chosen.metrics, None, chosen.synthetic
    analysis = core.analysis(chosen.site())
    return (analysis.metrics,), analysis, core.is_synthetic(chosen.site())


def _save(actor: Actor, project_id: str, name: str, data: object) -> str:
    sites, _, synthetic = _rated(data)
    store.append(
        actor, project_id, SavedDifficulty(store.checked_text("The name", name), sites, synthetic)
    )
    return "The metrics and DDD are saved; the soundings are not."


_SAVE = SavePanel("site", "Name of the result", _save, CHOSEN.state)


@download("site-pdf", CHOSEN.state)
def download_report(data: object) -> tuple[str, bytes]:
    sites, analysis, synthetic = _rated(data)
    return "site-difficulty.pdf", difficulty_report(sites, analysis, synthetic=synthetic)


def layout() -> Component:
    onward = row(
        button("Rank and open in Stop-dig", "site-to-stop-dig", main=True),
        button("Send noise and depths to Scenario design", "site-to-scenario"),
        button("Dig list as CSV", "site-list-csv"),
        button("Dig list as XLSX", "site-list-xlsx"),
    )
    one_anomaly = [
        dmc.TextInput(
            id="site-anomaly-id", label="Anomaly", placeholder="The best match", debounce=300, w=240
        ),
        live("site-anomaly"),
    ]
    return html.Div(
        [
            html.Div(_PANEL.layout(), id="site-job", hidden=True),
            live("site-answer", announce=True),
            html.Div(onward, id="site-onward", hidden=True),
            live("site-published"),
            row(button("Report as PDF", "site-pdf")),
            _SAVE.layout(),
            html.Div(
                [live("site-details"), *one_anomaly],
                id="site-anomalies",
                className="page",
                hidden=True,
            ),
            _TO_INVERT.component(),
            _READY.component(),
        ],
        className="page",
    )


@callback(_TO_INVERT.output, Output("site-job", "hidden"), CHOSEN.input)
def offer_job(data: object) -> tuple[Any, bool]:
    chosen = CHOSEN.read(data) or Chosen()
    try:
        wanted = not chosen.metrics and core.needs_a_job(chosen.site())
    except InputError:  # show_answer reports it
        wanted = False
    return _TO_INVERT.write(chosen.site() if wanted else None), not wanted


@callback(
    Output("site-answer", "children"),
    Output("site-published", "children"),
    _READY.output,
    Output("site-fold", "value"),
    CHOSEN.input,
    _PANEL.finished,
)
def show_answer(data: object, finished: bool) -> tuple[Any, ...]:
    chosen = CHOSEN.read(data) or Chosen()
    if sites := chosen.metrics:
        return card(view.answer(sites[0])), cards(view.among_published(sites)), None, no_update
    try:
        spec = chosen.site()
        if core.needs_a_job(spec) and not finished:
            n = len(core.survey(spec.file).ids)
            return (
                html.P(
                    f"{n:,} soundings are read. Each is inverted for one, two and three objects, "
                    "in the background."
                ),
                None,
                None,
                no_update,
            )
        site = core.analysis(spec).metrics
    except InputError as error:
        return problem(error), None, None, "open" if error.field else no_update
    notes = core.batches(spec).notes if spec.kind == "soundings" else []
    notes += ["These soundings are synthetic."] * (core.is_synthetic(spec) and not spec.is_example)
    answer = [*(html.P(note, className="warning") for note in notes), card(view.answer(site))]
    return answer, cards(view.among_published([site])), _READY.write(spec), no_update


@callback(
    Output("site-details", "children"),
    Output("site-onward", "hidden"),
    Output("site-anomalies", "hidden"),
    Output("site-to-scenario", "disabled"),
    _READY.input,
)
def show_details(data: object) -> tuple[Any, ...]:
    if (spec := _READY.read(data)) is None:
        return None, True, True, True
    site, roc, fault = core.analysis(spec), None, None
    try:
        if (found := core.outcomes(spec)) is not None:
            roc = details.roc_before_and_after(site, found)
    except InputError as error:
        fault = problem(error, title="The ground truth cannot be used")
    blocks = cards(
        [
            details.channels(site),
            details.reliability_by_channel(site),
            roc,
            details.cannot_analyze(site),
        ]
    )
    return (
        [fault, blocks, card(details.size_against_decay(site), "site-features")],
        False,
        False,
        spec.kind != "soundings",
    )


@callback(
    Output("site-anomaly-id", "value"),
    Input("site-features", "clickData"),
    prevent_initial_call=True,
)
def pick_anomaly(click: dict[str, Any] | None) -> Any:
    is_anomaly = click and click["points"][0]["curveNumber"] < 2  # the third series is the library
    return unescape(click["points"][0]["hovertext"]) if click and is_anomaly else no_update


@callback(Output("site-anomaly", "children"), _READY.input, Input("site-anomaly-id", "value"))
def show_anomaly(data: object, name: str | None) -> Component | None:
    if (spec := _READY.read(data)) is None:
        return None
    site, name = core.analysis(spec), (name or "").strip()
    if name and name not in site.ids:
        return problem(f"No anomaly has the ID '{name}'.")
    entry = site.ids.index(name) if name else int(site.dig_order[0])
    if site.problems[entry]:
        return problem(f"{name} cannot be analysed: {site.problems[entry]}.")
    fit = (
        details.soundings(site.ids[entry], site.time_ms, core.sounding_fit(spec, entry))
        if spec.kind == "soundings"
        else None
    )
    return cards([fit, details.polarizabilities(site, entry)])


@callback(
    DIG_LIST.also_output,
    NAVIGATE,
    Input("site-to-stop-dig", "n_clicks"),
    _READY.state,
    prevent_initial_call=True,
)
def open_in_stop_dig(clicks: int | None, data: object) -> tuple[Any, Any]:
    return (
        (DIG_LIST.write(core.for_stop_dig(_READY.need(data))), "/stop-dig")
        if clicks
        else (no_update, no_update)
    )


@callback(
    DRAFT.also_output,
    NAVIGATE,
    Input("site-to-scenario", "n_clicks"),
    _READY.state,
    prevent_initial_call=True,
)
def open_in_scenario_design(clicks: int | None, data: object) -> tuple[Any, Any]:
    return (
        (DRAFT.write(Draft.of(core.for_scenario_design(_READY.need(data)))), "/scenario")
        if clicks
        else (no_update, no_update)
    )


def _dig_list(name: str, data: object) -> tuple[str, bytes]:
    return name, core.dig_list(_READY.need(data), name)


for _kind in ("csv", "xlsx"):
    download(f"site-list-{_kind}", _READY.state)(partial(_dig_list, f"dig-list.{_kind}"))
