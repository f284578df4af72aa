"""Find the best design."""

from typing import Any

from dash import Input, Output, callback
from dash.development.base_component import Component

from dss_core.errors import InputError, check_range
from dss_core.forecast.entry import search_designs
from dss_core.forecast.scenario import MAX_DEPTH_M
from dss_core.forecast.show import summary as view
from dss_core.runtime.jobs import Job, JobState
from pages._ui.blocks import card
from pages._ui.jobs import JobPanel
from pages._ui.labels import in_page_words
from pages._ui.state import Store
from pages._ui.widgets import REMEMBERED, number, section, typed_number
from pages.scenario.cached import DesignSearch, design_job
from pages.scenario.results import SETTLED

_SEARCH = Store("design-search", DesignSearch, "memory")
_GOAL = "Depth goal (m)"


def _render(search: DesignSearch, job: Job[Any, Any], _: JobState) -> Component:
    found = search_designs(search.scenario, search.depth_goal_m, run=lambda *_: job.results())
    return card(view.designs(found, search.depth_goal_m))


_PANEL = JobPanel(
    "design",
    "Find the best design",
    path="/scenario",
    request=_SEARCH,
    build=design_job,
    describe=lambda search: f"The best design for {search.depth_goal_m:g} m",
    render=_render,
)


def layout() -> Component:
    return section(
        "Is there a better design?",
        "Tries each sensor at three heights. For a match, it also tries six choices of features "
        "and channels.",
        number(
            "design-goal",
            _GOAL,
            None,
            "Blank: as deep as your munitions lie.",
            w=260,
            **REMEMBERED,
        ),
        _PANEL.layout(),
        _SEARCH.component(),
    )


@callback(
    _SEARCH.output, Output("design-goal", "error"), SETTLED.input, Input("design-goal", "value")
)
def describe_search(data: object, goal: object) -> tuple[Any, str | None]:
    if (scenario := SETTLED.read(data)) is None:
        return None, None
    try:
        depth = scenario.clearance_depth_m if goal in ("", None) else typed_number(goal, "goal")
        check_range("goal", depth, 0.01, MAX_DEPTH_M)
    except InputError as error:
        return None, in_page_words(error, {"goal": _GOAL})
    return _SEARCH.write(DesignSearch(scenario, depth)), None
