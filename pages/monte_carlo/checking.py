"""The report's forecast, checked against real inversions."""

from typing import Any

from dash import Input, Output, callback, html
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.forecast.presets import EXAMPLE
from dss_core.forecast.show import validation as view
from dss_core.forecast.validation import MonteCarlo, Validation, compare
from dss_core.runtime.jobs import Job, JobState
from pages._ui.blocks import cards
from pages._ui.jobs import JobPanel
from pages._ui.labels import marks
from pages._ui.state import Store
from pages._ui.widgets import (
    REMEMBERED,
    number,
    row,
    typed_number,
)
from pages.scenario import cached as core
from pages.scenario.draft import DRAFT
from pages.scenario.form import scenario_in_hand

_RUN = Store("monte-carlo-run", MonteCarlo, "memory")
_LABELS = {"realisations": "Soundings to invert", "seed": "Run number"}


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
    usual = MonteCarlo(EXAMPLE)
    fields = [
        number(f"monte-carlo-{name}", label, getattr(usual, name), **REMEMBERED)
        for name, label in _LABELS.items()
    ]
    return [row(*fields), _PANEL.layout(), _RUN.component()]


@callback(
    _RUN.output,
    *(Output(f"monte-carlo-{name}", "error") for name in _LABELS),
    DRAFT.input,
    *(Input(f"monte-carlo-{name}", "value") for name in _LABELS),
)
def describe_run(data: object, realisations: object, seed: object) -> tuple[Any, ...]:
    try:
        run = MonteCarlo(
            scenario_in_hand(data),
            typed_number(realisations, "realisations", whole=True),
            typed_number(seed, "seed", whole=True),
        )
    except InputError as error:
        return None, *marks(error, _LABELS)
    return _RUN.write(run), None, None
