"""The DDD and what lies behind it, and the ways on to the other two jobs."""

from functools import partial
from html import unescape
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, html, no_update
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.forecast.entry import scenario_from_survey
from dss_core.forecast.show.summary import toi_estimated
from dss_core.projects.history import SavedDifficulty
from dss_core.survey.show import difficulty as view
from dss_core.survey.show import site_analysis as details
from dss_core.survey.show.ranking import standing
from dss_core.survey.show.report import difficulty_report
from pages._ui.blocks import card, cards
from pages._ui.jobs import JobPanel
from pages._ui.labels import in_page_words
from pages._ui.saving import SavePanel
from pages._ui.shell import NAVIGATE
from pages._ui.state import Store
from pages._ui.widgets import button, download, live, problem, row, tab_value
from pages.difficulty import cached as core
from pages.difficulty import options
from pages.difficulty.cached import SiteSpec
from pages.difficulty.chosen import CHOSEN, LABELS, chosen_site
from pages.scenario import draft as scenario_design
from pages.stop_dig.in_hand import IN_HAND, InHand, in_hand, offer_undo

_REPORT_NAME = "site-difficulty.pdf"
_RANKING_NOW = "Ranking the anomalies. With synthetic seeds, that takes some seconds…"
_NEEDS_A_SURVEY = "A dig list needs soundings or polarizabilities that have been rated above."
_TO_INVERT = Store("site-to-invert", SiteSpec, "memory")
_READY = Store("site-ready", SiteSpec, "memory")  # its DDD can be had at once
_TO_SEED = Store("site-to-seed", SiteSpec, "memory")
_RANKED = Store("site-ranked", SiteSpec, "memory")  # so can its dig list
DIG_LIST, PUBLISHED, ANOMALIES = "Dig list", "Among published sites", "Anomalies"  # the tabs
_SEEDS = JobPanel(
    "site-seeding",
    "Bury and rank the seeds",
    path="/difficulty",
    request=_TO_SEED,
    build=core.seeding_job,
    describe=lambda spec: f"Synthetic seeds in {spec.file.name}",
)
_PANEL = JobPanel(
    "site-inversion",
    "Invert the soundings",
    path="/difficulty",
    request=_TO_INVERT,
    build=core.inversion_job,
    describe=lambda spec: f"Inverting {spec.file.name}",
)


def _to_save(name: str, data: object) -> SavedDifficulty:
    if (chosen := chosen_site(data)).is_metrics:
        return SavedDifficulty(name, chosen.sites(), chosen.synthetic)
    result = core.rating(chosen.site())
    return SavedDifficulty(name, (result.site.metrics,), result.synthetic)


SAVE = SavePanel(
    "site",
    "Name of the result",
    work=CHOSEN,
    make=_to_save,
    told_after="The metrics and DDD are saved; the soundings are not.",
)


@download("site-pdf", CHOSEN.state)
def download_report(data: object) -> tuple[str, bytes]:
    if (chosen := chosen_site(data)).is_metrics:
        return _REPORT_NAME, difficulty_report(chosen.sites(), synthetic=chosen.synthetic)
    spec = chosen.site()
    return _REPORT_NAME, core.result(spec).report(core.channel_check(spec))


def answer() -> Component:
    return html.Div(
        [
            html.Div(_PANEL.layout(), id="site-job", hidden=True),
            live("site-answer", announce=True),
            *(each.component() for each in (_TO_INVERT, _READY, _TO_SEED, _RANKED)),
        ],
        className="part",
    )


def panels() -> dict[str, list[Component]]:
    onward = row(
        button("Rank and open in Stop-dig", "site-to-stop-dig", main=True),
        button("Send noise and depths to Scenario design", "site-to-scenario"),
        button("Dig list as CSV", "site-list-csv"),
        button("Dig list as XLSX", "site-list-xlsx"),
    )
    one_anomaly = [
        dmc.TextInput(id="site-anomaly-id", label="Anomaly", placeholder="The best match", w=240),
        live("site-anomaly"),
    ]
    return {
        DIG_LIST: [
            html.Div(_SEEDS.layout(), id="site-seed-job", hidden=True),
            html.P(_RANKING_NOW, id="site-ranking-now", className="caption", hidden=True),
            html.Div(onward, id="site-onward", hidden=True),
            options.ranking_layout(),
            live("site-ranking"),
        ],
        PUBLISHED: [live("site-published")],
        ANOMALIES: [
            live("site-details"),
            html.Div(one_anomaly, id="site-anomalies", className="page", hidden=True),
        ],
    }


@callback(Output("site-tabs", "value"), CHOSEN.input, State("site-tabs", "value"))
def leave_empty_tabs(data: object, tab: str) -> Any:
    """Metrics alone give no dig list and no anomalies."""
    is_empty = chosen_site(data).is_metrics and tab in map(tab_value, (DIG_LIST, ANOMALIES))
    return tab_value(PUBLISHED) if is_empty else no_update


@callback(_TO_INVERT.output, Output("site-job", "hidden"), CHOSEN.input)
def offer_job(data: object) -> tuple[Any, bool]:
    chosen = chosen_site(data)
    try:
        wanted = not chosen.is_metrics and core.needs_a_job(chosen.site())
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
    chosen = chosen_site(data)
    try:
        if chosen.is_metrics:
            sites = chosen.sites()
            return card(view.answer(sites[0])), cards(view.among_published(sites)), None, no_update
        spec = chosen.site()
        if core.needs_a_job(spec) and not finished:
            waiting = html.P(
                f"{len(core.soundings(spec).ids):,} soundings are read. Each is inverted for one, "
                "two and three objects, in the background."
            )
            return waiting, None, None, no_update
        result = core.rating(spec)
    except InputError as error:
        fold = "open" if error.field and not chosen.is_metrics else no_update
        return problem(in_page_words(error, LABELS)), None, None, fold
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
        return html.P(_NEEDS_A_SURVEY, className="caption"), None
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
        return (
            html.P("These show once the anomalies are ranked.", className="caption"),
            True,
            True,
            True,
        )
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
    IN_HAND.also_output,
    NAVIGATE,
    Input("site-to-stop-dig", "n_clicks"),
    _READY.state,
    IN_HAND.state,
    prevent_initial_call=True,
)
def open_in_stop_dig(clicks: int | None, data: object, held: object) -> tuple[Any, Any]:
    if not clicks:
        return no_update, no_update
    ranked = InHand(core.for_stop_dig(_READY.need(data)))
    if in_hand(held) != ranked:
        offer_undo(in_hand(held))
    return IN_HAND.write(ranked), "/stop-dig"


@callback(
    scenario_design.DRAFT.also_output,
    NAVIGATE,
    Input("site-to-scenario", "n_clicks"),
    _READY.state,
    scenario_design.DRAFT.state,
    prevent_initial_call=True,
)
def open_in_scenario_design(clicks: int | None, data: object, drafted: object) -> tuple[Any, Any]:
    if not clicks:
        return no_update, no_update
    scenario = scenario_from_survey(core.rating(_READY.need(data)))
    earlier = scenario_design.draft_in_hand(drafted)
    told = f"{toi_estimated(scenario)} Your costs and your own data are kept."
    scenario_design.UNDO.offer(earlier, told)
    draft = scenario_design.Draft.of(scenario).keeping(earlier)
    return scenario_design.DRAFT.write(draft), "/scenario"


def _dig_list(name: str, data: object) -> tuple[str, bytes]:
    return name, core.dig_list(_READY.need(data), name)


for _kind in ("csv", "xlsx"):
    download(f"site-list-{_kind}", _READY.state)(partial(_dig_list, f"dig-list.{_kind}"))
