"""Whole simulated projects, from the soundings to a stop."""

from typing import Any

from dash import Input, Output, callback, html
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.rehearsal import show as view
from dss_core.rehearsal.entry import Rehearsals, rehearse_one
from dss_core.rehearsal.outcome import Outcome
from dss_core.runtime.jobs import Job, JobState
from pages._ui.blocks import cards
from pages._ui.jobs import JobPanel
from pages._ui.labels import marks
from pages._ui.state import Store
from pages._ui.widgets import REMEMBERED, live, number, problem, row, typed_number
from pages.scenario.draft import DRAFT
from pages.scenario.form import scenario_in_hand

_PLANNED = Store("rehearsals", Rehearsals, "memory")
_LABELS = {"projects": "Projects to simulate", "seed": "Rehearsal's run number"}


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
    fields = [
        number(f"rehearsal-{name}", label, getattr(Rehearsals, name), **REMEMBERED)
        for name, label in _LABELS.items()
    ]
    return [about, row(*fields), live("rehearsal-fault"), _PANEL.layout(), _PLANNED.component()]


@callback(
    _PLANNED.output,
    Output("rehearsal-fault", "children"),
    *(Output(f"rehearsal-{name}", "error") for name in _LABELS),
    DRAFT.input,
    *(Input(f"rehearsal-{name}", "value") for name in _LABELS),
)
def plan(data: object, projects: object, seed: object) -> tuple[Any, ...]:
    try:
        planned = Rehearsals(
            scenario_in_hand(data),
            typed_number(projects, "projects", whole=True),
            typed_number(seed, "seed", whole=True),
        )
    except InputError as error:
        return None, None if error.field in _LABELS else problem(error), *marks(error, _LABELS)
    return _PLANNED.write(planned), None, None, None
