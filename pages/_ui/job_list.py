"""Every job that this user has running, shown above whichever page is open."""

from dataclasses import dataclass
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, callback, ctx, dcc, html, no_update, set_props
from dash.development.base_component import Component

from dss_core.runtime import cache, jobs
from dss_core.runtime.folders import OWNER
from dss_core.runtime.jobs import JobState
from pages._ui.shell import aria, tell
from pages._ui.widgets import button, problem

LAUNCH = "job-launch"  # a store that holds the ticket of the job last started

_MESSAGES = {
    "starting": "Starting…",
    "queued": "Waiting for other jobs to finish…",
    "cancelled": "Cancelled. Starting again resumes from here.",
    "killed": "The job was stopped before it finished. Starting again resumes from here.",
}


@dataclass(frozen=True)
class Listed:
    key: str
    title: str
    path: str  # of its page
    n_tasks: int


def add(job: Listed) -> None:
    _keep(without={job.key}, more=[job])


def _listed() -> list[Listed]:
    return cache.load(f"jobs of {OWNER.get()}", list[Listed]) or []


def _keep(*, without: set[str], more: list[Listed]) -> None:
    with cache.disk().transact(retry=True):
        kept = [each for each in _listed() if each.key not in without]
        cache.save(f"jobs of {OWNER.get()}", [*kept, *more])


def progress(state: JobState, total: int) -> Component | None:
    if state.status == "new":
        return None
    if state.error:
        return problem(state.error)
    if state.status == "done":
        return html.Span(f"Finished in {state.seconds:.1f} s.", role="status")
    left = "" if state.seconds_left is None else f", about {state.seconds_left:.0f} s left"
    text = _MESSAGES.get(state.status, f"{100 * state.done // total}% done{left}")
    bar = dmc.Progress(
        value=100 * state.done / total, animated=state.active, **aria(label="Progress")
    )
    return html.Div([bar, html.Span(text)])


def layout() -> Component:
    return html.Div(
        [
            html.Section(id="job-list", **aria(label="Running jobs")),
            dcc.Store(id=LAUNCH),
            dcc.Store(id="job-list-keys", data=[]),
            dcc.Interval(id="job-list-poll", interval=1500, disabled=True),
        ]
    )


@callback(
    Output("job-list", "children"),
    Output("job-list-keys", "data"),
    Output("job-list-poll", "disabled"),
    Input(LAUNCH, "data"),
    Input("job-list-poll", "n_intervals"),
    State("job-list-keys", "data"),
)
def show_jobs(_launch: object, _ticks: int, drawn: list[str]) -> tuple[Any, Any, bool]:
    states = {job: jobs.state_of(job.key) for job in _listed()}
    if ended := [job for job, state in states.items() if not state.active]:
        _keep(without={job.key for job in ended}, more=[])
    for job in ended:
        if (state := states.pop(job)).status in ("failed", "killed"):
            tell(f"{job.title}: {state.error or _MESSAGES['killed']}", "red")
    keys = [job.key for job in states]
    if keys != drawn:
        return [_row(job, state) for job, state in states.items()], keys, not keys
    for job, state in states.items():  # drawing the row again would lose a click on its button
        set_props(f"job-{job.key}", {"children": progress(state, job.n_tasks)})
    return no_update, no_update, not keys


def _row(job: Listed, state: JobState) -> Component:
    return html.Div(
        [
            dcc.Link(job.title, href=job.path),
            html.Div(progress(state, job.n_tasks), id=f"job-{job.key}", className="progress"),
            button(
                "Cancel",
                {"type": "job-cancel", "key": job.key},
                size="compact-sm",
                **aria(label=f"Cancel: {job.title}"),
            ),
        ],
        className="row",
    )


@callback(Input({"type": "job-cancel", "key": ALL}, "n_clicks"), prevent_initial_call=True)
def cancel_job(_: list[int | None]) -> None:
    is_pressed = len(ctx.triggered) == 1 and ctx.triggered[0]["value"]
    if is_pressed and any(job.key == ctx.triggered_id["key"] for job in _listed()):
        jobs.cancel(ctx.triggered_id["key"])
