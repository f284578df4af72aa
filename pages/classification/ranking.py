"""From the inverted site to its ranked list, its record, and on to Stop-dig."""

from functools import partial
from typing import Any

from dash import Input, Output, State, callback, clientside_callback, dcc, html, no_update
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.survey.formats.record import read_record
from dss_core.survey.inputs import FaultySurvey
from dss_core.survey.show import record as record_view
from dss_core.survey.show import workbench
from pages._ui.blocks import card, cards
from pages._ui.jobs import JobPanel
from pages._ui.shell import NAVIGATE
from pages._ui.state import Store
from pages._ui.widgets import button, download, live, problem, row
from pages.classification import cached as core
from pages.difficulty import inverting, source
from pages.difficulty.cached import SiteSpec
from pages.difficulty.chosen import CHOSEN, Chosen, chosen_site
from pages.stop_dig.in_hand import IN_HAND, InHand, in_hand, offer_undo

RANKED = Store("site-ranked", SiteSpec, "memory")  # its dig list can be had at once
RANK_AGAIN = "site-rank-again"  # a store: once it is true, the seeds' next job starts by itself
_INVERTED = Store("site-inverted", SiteSpec, "memory")
_TO_SEED = Store("site-to-seed", SiteSpec, "memory")
_SEEDS = JobPanel(
    "site-seeding",
    "Bury and rank the seeds",
    path="/classification",
    request=_TO_SEED,
    build=core.seeding_job,
    describe=lambda spec: f"Synthetic seeds in {spec.file.name}",
)
_RANKING_NOW = "Ranking the anomalies. With synthetic seeds, that takes some seconds…"


def layout(prompts: Component) -> Component:
    onward = row(
        button("Open in Stop-dig", "site-to-stop-dig", main=True),
        button("Dig list as CSV", "site-list-csv"),
        button("Dig list as XLSX", "site-list-xlsx"),
    )
    return html.Div(
        [
            inverting.layout(),
            html.Div(_SEEDS.layout(), id="site-seed-job", hidden=True),
            live("site-state"),
            html.P(_RANKING_NOW, id="site-ranking-now", className="caption", hidden=True),
            live("site-ranking", announce=True),
            prompts,
            html.Div(onward, id="site-list-onward", hidden=True),
            *(each.component() for each in (_INVERTED, _TO_SEED, RANKED)),
            dcc.Store(id=RANK_AGAIN),
        ],
        className="part",
    )


def record_layout() -> list[Component]:
    about = html.P(
        "The record goes to Stop-dig with the list, and is saved with it to a project. With the "
        "soundings, it repeats this ranking.",
        className="caption",
    )
    files = row(
        button("Record as JSON", "site-record-json"), button("Report as PDF", "site-list-pdf")
    )
    return [about, live("site-record"), files]


@callback(Output("site-state", "children"), _INVERTED.output, CHOSEN.input, inverting.FINISHED)
def await_inversions(data: object, is_inverted: bool) -> tuple[Component | None, Any]:
    chosen = chosen_site(data)
    if chosen.is_metrics:
        return problem("Metrics cannot be ranked. Drop soundings or polarizabilities."), None
    if chosen.kept and not chosen.files().file.exists():
        return _asking_for_soundings(chosen), None
    try:
        spec = chosen.site()
        waiting = inverting.waiting_for(spec, is_inverted)
    except InputError as error:
        return source.fault(error, chosen), None
    return waiting, None if waiting else _INVERTED.write(spec)


def _asking_for_soundings(chosen: Chosen) -> Component:
    return html.P(
        "This is the ranking that the project keeps. To look at its fits, repeat it or change it, "
        f"drop {chosen.files().file.name} above.",
        className="warning",
    )


@callback(_TO_SEED.output, Output("site-seed-job", "hidden"), _INVERTED.input)
def offer_seeding_job(data: object) -> tuple[Any, bool]:
    spec = _INVERTED.read(data)
    try:
        wanted = spec is not None and core.needs_a_seeding_job(spec)
    except InputError:  # show_ranking reports it
        wanted = False
    return _TO_SEED.write(core.as_ranked(spec) if spec and wanted else None), not wanted


clientside_callback(
    """(spec, isWanted) => {
        const start = document.getElementById("site-seeding-start");
        if (spec && isWanted) setTimeout(() => start.click());
        return false;
    }""",
    Output(RANK_AGAIN, "data", allow_duplicate=True),
    _TO_SEED.input,
    State(RANK_AGAIN, "data"),
    prevent_initial_call=True,
)


@callback(
    Output("site-ranking", "children"),
    RANKED.output,
    Output("site-list-onward", "hidden"),
    _INVERTED.input,
    _SEEDS.finished,
    running=[(Output("site-ranking-now", "hidden"), False, True)],
)
def show_ranking(data: object, is_seeded: bool) -> tuple[Any, Any, bool]:
    if (spec := _INVERTED.read(data)) is None:
        return None, None, True
    try:
        if core.needs_a_seeding_job(spec) and not is_seeded:
            waiting = (
                "The dig list needs synthetic seeds: munitions buried in these soundings, and "
                "inverted in the background."
            )
            return html.P(waiting), None, True
        result = core.result(spec)
    except FaultySurvey as error:
        return source.fault(error, Chosen()), None, True
    except InputError as error:
        return problem(error, title="The anomalies cannot be ranked"), None, True
    answer = [card(workbench.answer(result))]
    if result.synthetic and not spec.is_example:
        answer.insert(0, html.P("These soundings are synthetic.", className="warning"))
    return answer, RANKED.write(spec), False


@callback(Output("site-record", "children"), RANKED.input, CHOSEN.state)
def show_record(data: object, chosen_data: object) -> list[Component | None]:
    spec, files = RANKED.read(data), chosen_site(chosen_data).kept
    kept = read_record(files[1].source()) if files else None
    if (record := core.record(spec) if spec else kept) is None:
        return []
    comparison = record.compared_with(kept) if spec and kept else None
    note = html.P(record_view.on_repeating(comparison), className="warning") if comparison else None
    return [note, cards(record_view.blocks(record))]


@callback(
    IN_HAND.also_output,
    NAVIGATE,
    Input("site-to-stop-dig", "n_clicks"),
    RANKED.state,
    IN_HAND.state,
    prevent_initial_call=True,
)
def open_in_stop_dig(clicks: int | None, data: object, held_data: object) -> tuple[Any, Any]:
    if not clicks:
        return no_update, no_update
    spec, held = RANKED.need(data), in_hand(held_data)
    listed = core.for_stop_dig(spec, held.spec)
    opened = held.ranked_again(listed) if core.is_ranked_from(held.spec, spec) else InHand(listed)
    if opened != held:
        offer_undo(held)
    return IN_HAND.write(opened), "/stop-dig"


def _dig_list(name: str, data: object) -> tuple[str, bytes]:
    return name, core.result(RANKED.need(data)).dig_list_file(name)


for _kind in ("csv", "xlsx"):
    download(f"site-list-{_kind}", RANKED.state)(partial(_dig_list, f"dig-list.{_kind}"))


@download("site-record-json", RANKED.state)
def download_record(data: object) -> tuple[str, bytes]:
    return "ranking.json", core.record(RANKED.need(data)).as_json()
