"""Long work on a page: start, progress, partial results, cancel and resume.

The background callback only runs the job. The page polls the job's state by its key, so the
result does not depend on the request, or the page, that started it.
"""

import secrets
import time
from collections.abc import Callable
from functools import partial
from typing import Any, Generic, TypeVar

import diskcache
import multiprocess
from dash import DiskcacheManager, Input, Output, State, callback, dcc, html, no_update
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.runtime import cache
from dss_core.runtime.folders import OWNER
from dss_core.runtime.jobs import Job, JobState, let_pages_go_first
from pages._ui import job_list
from pages._ui.state import Store
from pages._ui.widgets import button, cleared_by, live, problem, row, told

Request = TypeVar("Request")

_REDRAW_S = 2
_PANELS: dict[str, "JobPanel[Any]"] = {}  # by name, for the process that runs a job


class _Manager(DiskcacheManager):
    """Opens the cache only to use it, so that it may be deleted, rebuilt, or on a full disk."""

    def __init__(self) -> None:
        self.expire = None
        super(DiskcacheManager, self).__init__(cache_by=None)

    @property
    def handle(self) -> diskcache.Cache:
        return cache.disk()

    def make_job_fn(self, fn: Any, progress: Any, key: Any = None) -> Any:
        return partial(super().make_job_fn, fn, progress)

    def call_job_fn(self, key: Any, job_fn: Any, args: Any, context: Any) -> Any:
        return super().call_job_fn(key, job_fn(), args, context)

    def terminate_job(self, job: object) -> None:
        """Dash would kill a tab's job when it starts another. Ours end by being cancelled."""


def background_manager() -> DiskcacheManager:
    multiprocess.set_start_method("spawn", force=True)  # a fork of a threaded server can hang
    return _Manager()


@callback(Input(job_list.LAUNCH, "data"), background=True, interval=5000, prevent_initial_call=True)
def run_job(ticket: str) -> None:
    # The browser holds only a ticket, so it cannot say whose job this is.
    if order := cache.load(f"ticket {ticket}", tuple[str, str, Any]):
        owner, name, data = order
        OWNER.set(owner)
        let_pages_go_first()
        _PANELS[name].job_for(data).run()


class JobPanel(Generic[Request]):
    """Runs `build(request)` for the request in a store, and shows `render(request, results)`.

    `describe(request)` names the job in the list of running jobs, which links to `path`.
    """

    def __init__(
        self,
        name: str,
        label: str,
        *,
        path: str,
        request: Store[Request],
        build: Callable[[Request], Job[Any, Any]],
        describe: Callable[[Request], str],
        render: Callable[[Request, Job[Any, Any], JobState], Component | None] = lambda *_: None,
        preview: Callable[[Request], Component | None] = lambda _: None,
    ) -> None:
        self.name, self.label, self.path, self.request = name, label, path, request
        self.build, self.describe, self.render = build, describe, render
        self.preview = preview  # shown until there is a result
        _PANELS[name] = self
        cleared_by(f"{name}-error", request.input)
        callback(
            Output(job_list.LAUNCH, "data", allow_duplicate=True),
            Output(f"{name}-error", "children"),
            Input(f"{name}-start", "n_clicks"),
            request.state,
            prevent_initial_call=True,
        )(self._start)
        callback(Input(f"{name}-cancel", "n_clicks"), request.state, prevent_initial_call=True)(
            self._cancel
        )
        callback(
            Output(f"{name}-progress", "children"),
            Output(f"{name}-results", "children"),
            Output(f"{name}-shown", "data"),
            Output(f"{name}-poll", "disabled"),
            Output(f"{name}-start", "disabled"),
            Output(f"{name}-cancel", "disabled"),
            Output(f"{name}-finished", "data"),
            request.input,
            Input(job_list.LAUNCH, "data"),
            Input(f"{name}-poll", "n_intervals"),
            State(f"{name}-shown", "data"),
            State(f"{name}-finished", "data"),
        )(self._show)

    def job_for(self, data: object) -> Job[Any, Any]:
        return self.build(self.request.need(data))

    @property
    def finished(self) -> Input:
        return Input(f"{self.name}-finished", "data")

    def layout(self) -> Component:
        name = self.name
        return html.Div(
            [
                row(
                    button(self.label, f"{name}-start", main=True),
                    button("Cancel", f"{name}-cancel", disabled=True),
                    html.Div(id=f"{name}-progress", className="progress"),
                ),
                told(f"{name}-error"),
                live(f"{name}-results"),
                dcc.Store(id=f"{name}-shown"),
                dcc.Store(id=f"{name}-finished"),
                dcc.Interval(id=f"{name}-poll", interval=700, disabled=True),
            ],
            className="part",
        )

    def _start(self, clicks: int | None, data: object) -> tuple[Any, Component | None]:
        if not clicks:  # the button was drawn, not pressed
            return no_update, None
        try:
            job = self.job_for(data)
            wanted = job.request()
        except InputError as error:
            return no_update, problem(error)
        if not wanted:
            return no_update, None
        ticket = secrets.token_hex(16)
        cache.save(f"ticket {ticket}", (OWNER.get(), self.name, data))
        title = self.describe(self.request.need(data))
        job_list.add(job_list.Listed(job.key, title, self.path, len(job.tasks)))
        return ticket, None

    def _cancel(self, _: int, data: object) -> None:
        self.job_for(data).cancel()

    def _show(
        self,
        data: object,
        _launch: object,
        _ticks: int,
        shown: dict[str, Any] | None,
        was_finished: bool | None,
    ) -> tuple[Any, ...]:
        try:
            request = self.request.need(data)
            job = self.build(request)
        except InputError:
            return None, None, None, True, False, True, False
        state = job.state()
        now = {"key": job.key, "done": state.done, "at": time.time()}
        fresh = shown and shown["key"] == job.key and state.active
        if shown and fresh and (shown["done"] == state.done or now["at"] - shown["at"] < _REDRAW_S):
            results: tuple[Any, Any] = (no_update, no_update)
        else:
            results = (
                (state.done and self.render(request, job, state)) or self.preview(request),
                now,
            )
        finished = state.status == "done"
        buttons = (not state.active, state.active, not state.active)
        return (
            job_list.progress(state, len(job.tasks)),
            *results,
            *buttons,
            no_update if finished == was_finished else finished,
        )
