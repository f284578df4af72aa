"""Checking the verdict on simulated sites like the user's."""

from dash.development.base_component import Component

from dss_core.runtime.jobs import Job, JobState
from dss_core.stopdig import entry as core
from dss_core.stopdig.calibration import Chunk, Tally, total
from dss_core.stopdig.entry import StopRequest
from dss_core.stopdig.show.calibration import sites_like_mine
from pages._ui.blocks import cards
from pages._ui.jobs import JobPanel
from pages._ui.widgets import section
from pages.stop_dig.verdict import REQUEST


def _render(request: StopRequest, job: Job[Chunk, Tally], _: JobState) -> Component | None:
    tallies = list(job.results())
    if len(tallies) < 2:
        return None
    trial, chosen = core.trial_like_mine(request), request.settings.confidence
    return cards(sites_like_mine(total(tallies[::2]), total(tallies[1::2]), trial, chosen))


_PANEL = JobPanel(
    "like-mine", "Check this on sites like mine", REQUEST, core.sites_like_mine, _render
)


def layout() -> Component:
    return section(
        "Does the confidence hold?",
        "Simulates 1,000 sites that could have given your digs, digs each one by every rule, "
        "and counts the TOI left behind.",
        _PANEL.layout(),
    )
