"""The DDD and what lies behind it, and the ways on to the other two jobs."""

from typing import Any

from dash import Input, Output, callback, html, no_update
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.forecast.entry import scenario_from_survey
from dss_core.forecast.show.summary import toi_estimated
from dss_core.projects.history import SavedDifficulty
from dss_core.survey.show import difficulty as view
from dss_core.survey.show import site_analysis as details
from dss_core.survey.show.report import difficulty_report
from pages._ui.blocks import card, cards
from pages._ui.saving import SavePanel
from pages._ui.shell import NAVIGATE
from pages._ui.state import Store
from pages._ui.widgets import button, download, live, row
from pages.difficulty import cached as core
from pages.difficulty import inverting, source
from pages.difficulty.cached import SiteSpec
from pages.difficulty.chosen import CHOSEN, chosen_site
from pages.scenario import draft as scenario_design

_REPORT_NAME = "site-difficulty.pdf"
_READY = Store("site-ready", SiteSpec, "memory")  # its DDD can be had at once


def _to_save(name: str, data: object) -> SavedDifficulty:
    if (chosen := chosen_site(data)).is_metrics:
        return SavedDifficulty(name, chosen.sites(), chosen.synthetic)
    result = core.rating(chosen.as_read())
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
    return _REPORT_NAME, core.rating(chosen.as_read()).report()


def answer() -> Component:
    onward = row(
        button("Rank it in Classification", "site-to-classification", main=True),
        button("Send noise and depths to Scenario design", "site-to-scenario"),
    )
    return html.Div(
        [
            inverting.layout(),
            live("site-answer", announce=True),
            html.Div(onward, id="site-onward", hidden=True),
            _READY.component(),
        ],
        className="part",
    )


def panels() -> dict[str, list[Component]]:
    return {"Among published sites": [live("site-published")], "Channels": [live("site-details")]}


@callback(
    Output("site-answer", "children"),
    Output("site-published", "children"),
    _READY.output,
    CHOSEN.input,
    inverting.FINISHED,
)
def show_answer(data: object, is_inverted: bool) -> tuple[Any, ...]:
    chosen = chosen_site(data)
    try:
        if chosen.is_metrics:
            sites = chosen.sites()
            return card(view.answer(sites[0])), cards(view.among_published(sites)), None
        spec = chosen.as_read()
        if waiting := inverting.waiting_for(spec, is_inverted):
            return waiting, None, None
        result = core.rating(spec)
    except InputError as error:
        return source.fault(error, chosen), None, None
    answer = [card(result.answer())]
    if result.synthetic and not chosen.files().is_example:
        answer.insert(0, html.P("These soundings are synthetic.", className="warning"))
    return answer, cards(view.among_published([result.site.metrics])), _READY.write(spec)


@callback(
    Output("site-details", "children"),
    Output("site-onward", "hidden"),
    Output("site-to-scenario", "disabled"),
    _READY.input,
)
def show_details(data: object) -> tuple[Any, ...]:
    if (spec := _READY.read(data)) is None:
        return html.P("These need soundings or polarizabilities.", className="caption"), True, True
    site = core.rating(spec).site
    blocks = cards([details.channels(site), details.reliability_by_channel(site)])
    return blocks, False, spec.kind != "soundings"


@callback(NAVIGATE, Input("site-to-classification", "n_clicks"), prevent_initial_call=True)
def open_in_classification(clicks: int | None) -> Any:
    return "/classification" if clicks else no_update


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
