"""Whole simulated projects, from the soundings to a stop."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from dss_core.rehearsal import show as view
from dss_core.rehearsal.entry import Rehearsals, rehearse_one
from dss_core.rehearsal.outcome import Outcome
from dss_core.runtime.jobs import Job, JobState
from pages._ui.blocks import cards
from pages._ui.jobs import JobPanel
from pages._ui.state import Store
from pages.monte_carlo.planning import Planner

_PLANNED = Store("rehearsals", Rehearsals, "memory")
_PLANNER = Planner(
    "rehearsal",
    _PLANNED,
    Rehearsals,
    labels={"projects": "Projects to simulate", "seed": "Rehearsal's run number"},
)


def _render(planned: Rehearsals, job: Job[Any, Any], _: JobState) -> Component | None:
    projects = [*job.results()]
    return cards(view.blocks(Outcome(planned.scenario, projects))) if projects else None


_PANEL = JobPanel(
    "rehearsal",
    "Rehearse",
    path="/validation",
    request=_PLANNED,
    build=lambda planned: Job(rehearse_one, planned.sites(), planned),
    describe=lambda planned: f"Rehearsing {planned.projects:,} projects",
    render=_render,
)


def layout() -> list[Component]:
    about = html.P(
        "Simulates the whole survey, ranks it with the classifier, and digs until Stop-dig and its "
        "checklist are met. Results show as each project ends.",
        className="caption",
    )
    return [about, *_PLANNER.layout(), _PANEL.layout()]
