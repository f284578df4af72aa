"""Long work on a page: start, progress, partial results, cancel and resume.

The background callback only runs the job. The page polls the job's state by its key, so the
result does not depend on the request, or the page, that started it.
"""

import secrets
import time
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import dash_mantine_components as dmc
import diskcache
import multiprocess
import psutil
from dash import DiskcacheManager, Input, Output, State, callback, dcc, html, no_update
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.runtime import cache
from dss_core.runtime.folders import OWNER
from dss_core.runtime.jobs import Job, JobState
from pages._ui.shell import aria
from pages._ui.state import Store
from pages._ui.widgets import button, problem, row

Request = TypeVar("Request")

_REDRAW_S = 2
_MESSAGES = {
    "starting": "Starting…",
    "queued": "Waiting for other jobs to finish…",
    "cancelled": "Cancelled. Starting again resumes from here.",
    "killed": "The job was stopped before it finished. Starting again resumes from here.",
}


class _Manager(DiskcacheManager):
    """Follows the cache when its folder is deleted or rebuilt."""

    @property
    def handle(self) -> diskcache.Cache:
        return cache.disk()

    @handle.setter
    def handle(self, _: diskcache.Cache) -> None:
        pass


def background_manager() -> DiskcacheManager:
    multiprocess.set_start_method("spawn", force=True)  # a fork of a threaded server can hang
    return _Manager(cache.disk())


class JobPanel(Generic[Request]):
    """Runs `build(request)` for the request in a store, and shows `render(request, results)`."""

    def __init__(
        self,
        name: str,
        label: str,
        request: Store[Request],
        build: Callable[[Request], Job[Any, Any]],
        render: Callable[[Request, Job[Any, Any], JobState], Component | None],
        preview: Callable[[Request], Component | None] = lambda _: None,
    ) -> None:
        self.name, self.label, self.request, self.build, self.render = (
            name,
            label,
            request,
            build,
            render,
        )
        self.preview = preview  # shown until there is a result
        callback(
            Output(f"{name}-launch", "data"),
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
            Input(f"{name}-launch", "data"),
            Input(f"{name}-poll", "n_intervals"),
            State(f"{name}-shown", "data"),
            State(f"{name}-finished", "data"),
        )(self._show)

        def run(ticket: str) -> None:
            # The browser holds only a ticket, so it cannot say whose job this is.
            if order := cache.load(f"ticket {ticket}", tuple[str, Any]):
                OWNER.set(order[0])
                psutil.Process().nice(
                    getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10)
                )  # pages come first
                build(request.need(order[1])).run()

        callback(
            Input(f"{name}-launch", "data"),
            background=True,
            interval=5000,
            prevent_initial_call=True,
        )(run)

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
                html.Div(id=f"{name}-error"),
                html.Div(id=f"{name}-results", className="live"),
                dcc.Store(id=f"{name}-launch"),
                dcc.Store(id=f"{name}-shown"),
                dcc.Store(id=f"{name}-finished"),
                dcc.Interval(id=f"{name}-poll", interval=700, disabled=True),
            ],
            className="part",
        )

    def _start(self, _: int, data: object) -> tuple[Any, Component | None]:
        try:
            wanted = self.build(self.request.need(data)).request()
        except InputError as error:
            return no_update, problem(error)
        if not wanted:
            return no_update, None
        ticket = secrets.token_hex(16)
        cache.save(f"ticket {ticket}", (OWNER.get(), data))
        return ticket, None

    def _cancel(self, _: int, data: object) -> None:
        self.build(self.request.need(data)).cancel()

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
            _progress(state, len(job.tasks)),
            *results,
            *buttons,
            no_update if finished == was_finished else finished,
        )


def _progress(state: JobState, total: int) -> Component | None:
    if state.status == "new":
        return None
    if state.error:
        return problem(state.error)
    if state.status == "done":
        return html.Span(f"Finished in {state.seconds:.1f} s.", role="status")
    left = "" if state.seconds_left is None else f", about {state.seconds_left:.0f} s left"
    text = _MESSAGES.get(state.status, f"{state.done / total:.0%} done{left}")
    bar = dmc.Progress(
        value=100 * state.done / total, animated=state.active, **aria(label="Progress")
    )
    return html.Div([bar, html.Span(text)])
