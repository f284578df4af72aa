"""Checking the verdict on simulated sites like the user's."""

from contextlib import suppress

from dash.development.base_component import Component

from dss_core.display.blocks import Block
from dss_core.errors import InputError
from dss_core.runtime.jobs import Job, JobState
from dss_core.stopdig import uploaded as core
from dss_core.stopdig.calibration import (
    Chunk,
    Tally,
    Trial,
    chunks,
    replay_chunk,
    sites_like,
    total,
)
from dss_core.stopdig.show.calibration import sites_like_mine
from dss_core.stopdig.uploaded import StopRequest
from pages._ui.blocks import cards
from pages._ui.jobs import JobPanel
from pages._ui.widgets import section
from pages.stop_dig.verdict import REQUEST

_LISTS = 500  # of each kind


def _trial(request: StopRequest) -> Trial:
    levels = sorted({0.8, 0.9, 0.95, 0.99, request.settings.confidence})
    return Trial(tuple(levels), goal=request.settings.goal)


def _job(request: StopRequest) -> Job[Chunk, Tally]:
    """Chunks of binormal sites alternate with chunks in which one site in five is irregular."""
    trial, digs = _trial(request), core.verdict(request).digs
    regular, mixed = (
        chunks(sites_like(digs, _LISTS, seed=0, irregular=irregular), trial, _LISTS, seed=0)
        for irregular in (False, True)
    )
    tasks = [chunk for pair in zip(regular, mixed, strict=True) for chunk in pair]
    return Job(replay_chunk, tasks, (request.spec, request.as_of, trial))


def _blocks(request: StopRequest, tallies: list[Tally]) -> list[Block]:
    trial, chosen = _trial(request), request.settings.confidence
    return sites_like_mine(total(tallies[::2]), total(tallies[1::2]), trial, chosen)


def _render(request: StopRequest, job: Job[Chunk, Tally], _: JobState) -> Component | None:
    tallies = list(job.results())
    return cards(_blocks(request, tallies)) if len(tallies) > 1 else None


def finished_check(request: StopRequest) -> list[Block]:
    """Nothing, unless the check has been run to its end for just this request."""
    with suppress(InputError):  # as when there are too few finds to simulate from
        job = _job(request)
        if len(tallies := list(job.results())) == len(job.tasks):
            return _blocks(request, tallies)
    return []


_PANEL = JobPanel(
    "like-mine",
    "Check this on sites like mine",
    path="/stop-dig",
    request=REQUEST,
    build=_job,
    describe=lambda request: f"Sites like {core.dig_file(request.spec).source.name}",
    render=_render,
)


def layout() -> Component:
    return section(
        "Does the confidence hold?",
        "Simulates 1,000 sites that could have given your digs, digs each one by every rule, "
        "and counts the TOI left behind. Once finished, it goes in the PDF.",
        _PANEL.layout(),
    )
