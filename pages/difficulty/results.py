"""The DDD and what lies behind it, and the ways on to the other two jobs."""

from functools import partial
from html import unescape
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, callback, html, no_update
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.forecast.entry import scenario_from_survey
from dss_core.projects import rules, store
from dss_core.projects.accounts import Actor
from dss_core.projects.history import SavedDifficulty
from dss_core.survey.show import difficulty as view
from dss_core.survey.show import site_analysis as details
from dss_core.survey.show.ranking import standing
from dss_core.survey.show.report import difficulty_report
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

_REPORT_NAME = "site-difficulty.pdf"
_RANKING_NOW = "Ranking the anomalies. With synthetic seeds, that takes some seconds…"
_TO_INVERT = Store("site-to-invert", SiteSpec, "memory")
_READY = Store("site-ready", SiteSpec, "memory")  # its DDD can be had at once
_TO_SEED = Store("site-to-seed", SiteSpec, "memory")
_RANKED = Store("site-ranked", SiteSpec, "memory")  # so can its dig list
_SEEDS = JobPanel(
    "site-seeding", "Bury and rank the seeds", _TO_SEED, core.seeding_job, lambda *_: None
)
_PANEL = JobPanel(
    "site-inversion", "Invert the soundings", _TO_INVERT, core.inversion_job, lambda *_: None
)


def _save(actor: Actor, project_id: str, name: str, data: object) -> str:
    chosen = CHOSEN.read(data) or Chosen()
    sites, synthetic = chosen.metrics, chosen.synthetic
    if not sites:
        result = core.rating(chosen.site())
        sites, synthetic = (result.site.metrics,), result.synthetic
    store.append(
        actor, project_id, SavedDifficulty(rules.checked_text("The name", name), sites, synthetic)
    )
    return "The metrics and DDD are saved; the soundings are not."


_SAVE = SavePanel("site", "Name of the result", _save, CHOSEN.state)


@download("site-pdf", CHOSEN.state)
def download_report(data: object) -> tuple[str, bytes]:
    chosen = CHOSEN.read(data) or Chosen()
    if chosen.metrics:
        return _REPORT_NAME, difficulty_report(chosen.metrics, synthetic=chosen.synthetic)
    spec = chosen.site()
    return _REPORT_NAME, core.result(spec).report(core.channel_check(spec))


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
            html.Div(_SEEDS.layout(), id="site-seed-job", hidden=True),
            html.P(_RANKING_NOW, id="site-ranking-now", className="caption", hidden=True),
            live("site-ranking"),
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
            _TO_SEED.component(),
            _RANKED.component(),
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
            waiting = html.P(
                f"{len(core.soundings(spec).ids):,} soundings are read. Each is inverted for one, "
                "two and three objects, in the background."
            )
            return waiting, None, None, no_update
        result = core.rating(spec)
    except InputError as error:
        return problem(error), None, None, "open" if error.field else no_update
    answer = [card(result.answer())]
    if result.synthetic and not spec.is_example:
        answer.insert(0, html.P("These soundings are synthetic.", className="warning"))
    return answer, cards(view.among_published([result.site.metrics])), _READY.write(spec), no_update


@callback(_TO_SEED.output, Output("site-seed-job", "hidden"), _READY.input)
def offer_seeding_job(data: object) -> tuple[Any, bool]:
    spec = _READY.read(data)
    try:
        wanted = spec is not None and core.needs_a_seeding_job(spec)
    except InputError:  # show_ranking reports it
        wanted = False
    return _TO_SEED.write(spec if wanted else None), not wanted


@callback(
    Output("site-ranking", "children"),
    _RANKED.output,
    _READY.input,
    _SEEDS.finished,
    running=[(Output("site-ranking-now", "hidden"), False, True)],
)
def show_ranking(data: object, finished: bool) -> tuple[Any, Any]:
    if (spec := _READY.read(data)) is None:
        return None, None
    try:
        if core.needs_a_seeding_job(spec) and not finished:
            waiting = (
                "The dig list needs synthetic seeds: munitions buried in these soundings, and "
                "inverted in the background."
            )
            return html.P(waiting), None
        answer, *tables = core.result(spec).ranking_blocks()
    except InputError as error:
        return problem(error, title="The anomalies cannot be ranked"), None
    return [answer and card(answer), cards(tables)], _RANKED.write(spec)


@callback(
    Output("site-details", "children"),
    Output("site-onward", "hidden"),
    Output("site-anomalies", "hidden"),
    Output("site-to-scenario", "disabled"),
    _RANKED.input,
)
def show_details(data: object) -> tuple[Any, ...]:
    if (spec := _RANKED.read(data)) is None:
        return None, True, True, True
    result, roc, fault = core.result(spec), None, None
    site = result.site
    try:
        if check := core.channel_check(spec):
            roc = details.roc_before_and_after(check)
    except InputError as error:
        fault = problem(error, title="The ground truth cannot be used")
    blocks = cards(
        [
            details.channels(site),
            details.reliability_by_channel(site),
            roc,
        ]
    )
    return (
        [
            fault,
            blocks,
            card(details.size_against_decay(site, result.ranked.order), "site-features"),
        ],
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


@callback(Output("site-anomaly", "children"), _RANKED.input, Input("site-anomaly-id", "value"))
def show_anomaly(data: object, name: str | None) -> Component | None:
    if (spec := _RANKED.read(data)) is None:
        return None
    result, name = core.result(spec), (name or "").strip()
    site, ranked = result.site, result.ranked
    if name and name not in site.ids:
        return problem(f"No anomaly has the ID '{name}'.")
    entry = site.ids.index(name) if name else int(ranked.order[0])
    if ranked.problems[entry]:
        return problem(f"{name} cannot be analysed: {ranked.problems[entry]}.")
    if site.problems[entry]:
        return html.P(
            f"{standing(ranked, entry)} There is nothing to draw: {site.problems[entry]}."
        )
    fit = (
        details.soundings(site.ids[entry], site.time_ms, core.sounding_fit(spec, entry))
        if spec.kind == "soundings"
        else None
    )
    return cards([fit, details.polarizabilities(site, entry, standing(ranked, entry))])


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
    if not clicks:
        return no_update, no_update
    scenario = scenario_from_survey(core.rating(_READY.need(data)))
    return DRAFT.write(Draft.of(scenario)), "/scenario"


def _dig_list(name: str, data: object) -> tuple[str, bytes]:
    return name, core.dig_list(_READY.need(data), name)


for _kind in ("csv", "xlsx"):
    download(f"site-list-{_kind}", _READY.state)(partial(_dig_list, f"dig-list.{_kind}"))
