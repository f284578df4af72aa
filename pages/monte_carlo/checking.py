"""The report's forecast, checked against real inversions."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from dss_core.forecast.library_match import by_a_match
from dss_core.forecast.show import validation as view
from dss_core.forecast.validation import MonteCarlo, Validation, compare
from dss_core.runtime.jobs import Job, JobState
from pages._ui.blocks import cards
from pages._ui.jobs import JobPanel
from pages._ui.state import Store
from pages.monte_carlo.planning import Planner
from pages.scenario import cached as core

_RUN = Store("monte-carlo-run", MonteCarlo, "memory")
_PLANNER = Planner(
    "monte-carlo",
    _RUN,
    lambda scenario, **numbers: MonteCarlo(by_a_match(scenario), **numbers),
    labels={"realisations": "Soundings to invert", "seed": "Run number"},
)


def _blocks(result: Validation, whole: bool) -> Component:
    scene = core.typical(result.forecast.scenario)
    details = view.details(result, scene) if whole else []
    return cards([view.answer(result), view.roc(result), view.spreads(result, scene), *details])


def _render(run: MonteCarlo, job: Job[Any, Any], state: JobState) -> Component | None:
    result = compare(core.forecast(run.scenario), job.results())
    return _blocks(result, whole=not state.active) if result else None


def _preview(run: MonteCarlo) -> Component:
    note = html.P(
        "A first look, from a few inversions. Run the Monte Carlo for a firm answer.",
        className="caption",
    )
    return html.Div([note, _blocks(core.first_look(run.scenario), whole=False)], className="part")


_PANEL = JobPanel(
    "monte-carlo",
    "Run the Monte Carlo",
    path="/validation",
    request=_RUN,
    build=core.monte_carlo_job,
    describe=lambda run: f"Monte Carlo of {run.realisations:,} soundings",
    render=_render,
    preview=_preview,
)


def layout() -> list[Component]:
    return [*_PLANNER.layout(), _PANEL.layout()]
