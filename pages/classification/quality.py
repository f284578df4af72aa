"""The survey's quality: what to measure again, and what cannot be analysed."""

from dataclasses import replace
from typing import Any

from dash import Input, Output, callback, html, no_update
from dash.development.base_component import Component

from dss_core.display.blocks import Block
from dss_core.errors import InputError
from dss_core.stopdig.settings import StopSettings
from dss_core.stopdig.show.settings import NUMBERS
from dss_core.survey.formats import soundings
from dss_core.survey.show import ranking as ranking_view
from dss_core.survey.show import self_checks, site_analysis, workbench
from dss_core.tables.writing import to_csv
from pages._ui.blocks import cards
from pages._ui.labels import marks
from pages._ui.state import Store
from pages._ui.widgets import (
    REMEMBERED,
    button,
    download,
    drop_zone,
    field_row,
    live,
    number,
    on_each,
    problem,
    row,
    told,
    typed_number,
    uploaded,
)
from pages.classification import cached as core
from pages.classification.ranking import RANKED
from pages.difficulty import cached as site
from pages.difficulty.chosen import CHOSEN, UNDO, chosen_site

_LIMITS = Store("site-limits", StopSettings, "memory")
_LABELS = {name: NUMBERS[name].label for name in ("max_offset_m", "min_coherence")}


def layout() -> list[Component]:
    fields = [
        number(f"site-{name}", label, getattr(StopSettings(), name), **REMEMBERED)
        for name, label in _LABELS.items()
    ]
    tools = field_row(
        *fields,
        button("List to measure again", "site-measure-again"),
        button("Polarizabilities as CSV", "site-polarizabilities"),
    )
    again = drop_zone(
        "site-remeasured",
        "Drop the soundings with their new measurements",
        "The whole file. Your settings, decisions and dig results stay",
        soundings.MAX_BYTES,
    )
    return [tools, row(again), told("remeasured-told"), live("site-quality"), _LIMITS.component()]


@on_each(
    [Input("site-remeasured", "data")],
    outputs=[CHOSEN.output, Output("remeasured-told", "children")],
    states=[CHOSEN.state],
)
def take_new_measurements(_: str, file: dict[str, str], data: object) -> tuple[Any, Any]:
    chosen = chosen_site(data)
    try:
        spec = core.measured_again(chosen.files(), uploaded(file))
    except InputError as error:
        return no_update, problem(error, title="Nothing was changed")
    UNDO.offer(chosen, f"{spec.file.name} took the place of the earlier soundings.")
    return CHOSEN.write(replace(chosen, spec=spec, kept=None)), None


@callback(
    _LIMITS.output,
    *(Output(f"site-{name}", "error") for name in _LABELS),
    *(Input(f"site-{name}", "value") for name in _LABELS),
)
def read_limits(*typed: object) -> tuple[Any, ...]:
    try:
        numbers = {
            name: typed_number(text, name) for name, text in zip(_LABELS, typed, strict=True)
        }
        return _LIMITS.write(StopSettings(**numbers)), *[None] * len(typed)
    except InputError as error:
        return None, *marks(error, _LABELS)


@callback(Output("site-quality", "children"), RANKED.input, _LIMITS.input)
def show_quality(data: object, of_limits: object) -> list[Component]:
    spec, limits = RANKED.read(data), _LIMITS.read(of_limits)
    if spec is None or limits is None:
        return []
    result = core.result(spec)
    blocks: list[Block | None] = [
        workbench.quality(result, limits),
        self_checks.listing(result.faults, result.site.ids),
        self_checks.known_items(result.known_items),
        ranking_view.cannot_analyze(result.ranked, result.site.ids),
    ]
    try:
        if spec.results:
            blocks.append(
                site_analysis.roc_before_and_after(result.check_channels(spec.results.source()))
            )
    except InputError as error:
        return [
            cards(blocks),
            html.P(f"The dig results cannot be used. {error}", className="warning"),
        ]
    return [cards(blocks)]


@download("site-measure-again", RANKED.state, _LIMITS.state)
def download_measure_again(data: object, limits: object) -> tuple[str, bytes]:
    columns = core.result(RANKED.need(data)).measure_again_columns(_LIMITS.need(limits))
    return "measure-again.csv", to_csv(columns)


@download("site-polarizabilities", RANKED.state)
def download_polarizabilities(data: object) -> tuple[str, bytes]:
    name = "polarizabilities.csv"
    return name, site.workup(RANKED.need(data)).polarizabilities_file(name)


@download("site-list-pdf", RANKED.state, _LIMITS.state)
def download_report(data: object, limits: object) -> tuple[str, bytes]:
    spec = RANKED.need(data)
    report = workbench.report(core.result(spec), core.record(spec), _LIMITS.need(limits))
    return "classification.pdf", report
