"""Can I trust that forecast?"""

from typing import Any

from dash import Input, Output, callback, dcc, html
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.forecast.presets import EXAMPLE
from dss_core.forecast.show import validation as view
from dss_core.forecast.show.summary import summary
from dss_core.forecast.validation import MonteCarlo, Validation, compare
from dss_core.runtime.jobs import Job, JobState
from pages._ui.blocks import cards
from pages._ui.compiling import waiting
from pages._ui.jobs import JobPanel
from pages._ui.labels import marks
from pages._ui.state import Store
from pages._ui.widgets import (
    REMEMBERED,
    folded,
    live,
    number,
    page,
    problem,
    row,
    synthetic_badge,
    terms,
    typed_number,
)
from pages.scenario import cached as core
from pages.scenario.draft import DRAFT
from pages.scenario.form import scenario_in_hand

PATH, TITLE = "/validation", "Monte Carlo"
_QUESTION = "Can I trust that forecast?"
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
    path=PATH,
    request=_RUN,
    build=core.monte_carlo_job,
    describe=lambda run: f"Monte Carlo of {run.realisations:,} soundings",
    render=_render,
    preview=_preview,
)


def layout(**_query: object) -> Component:
    usual = MonteCarlo(EXAMPLE)
    return page(
        TITLE,
        _QUESTION,
        waiting()
        or html.Div(
            [
                live("monte-carlo-scenario"),
                row(
                    *(
                        number(f"monte-carlo-{name}", label, getattr(usual, name), **REMEMBERED)
                        for name, label in _LABELS.items()
                    )
                ),
                _PANEL.layout(),
                _RUN.component(),
            ],
            className="part",
        ),
        folded(
            "Method and terms",
            terms(
                (
                    "Monte Carlo",
                    "Objects are placed at random, their soundings are simulated with noise, "
                    "and each is inverted with no knowledge of the truth.",
                ),
                (
                    "Inversion",
                    "Finding the number, places and polarizabilities of the objects that best "
                    "explain a sounding.",
                ),
                ("Linear", "Assumes that the locations are known exactly."),
                ("1/r⁶", "The correction of SERDP MR-2226 for an error in distance."),
                (
                    "Joint linearisation",
                    "The default. It lets errors in location and polarizability act on each other.",
                ),
                ("Run number", "Fixes the random numbers, so that a run can be repeated exactly."),
            ),
            dcc.Link("What do the ROC and its area mean?", href="/roc?source=forecast"),
        ),
    )


@callback(
    _RUN.output,
    Output("monte-carlo-scenario", "children"),
    Output("monte-carlo-realisations", "error"),
    Output("monte-carlo-seed", "error"),
    DRAFT.input,
    Input("monte-carlo-realisations", "value"),
    Input("monte-carlo-seed", "value"),
)
def describe_run(data: object, realisations: object, seed: object) -> tuple[Any, ...]:
    try:
        scenario = scenario_in_hand(data)
    except InputError as error:
        return None, [problem(error), dcc.Link("Mend it", href="/scenario")], None, None
    about = row(
        synthetic_badge() if scenario == EXAMPLE else None,
        html.Span([f"{summary(scenario)}. ", dcc.Link("Change it", href="/scenario")]),
    )
    try:
        run = MonteCarlo(
            scenario,
            typed_number(realisations, "realisations", whole=True),
            typed_number(seed, "seed", whole=True),
        )
    except InputError as error:
        return None, about, *marks(error, _LABELS)
    return _RUN.write(run), about, None, None
