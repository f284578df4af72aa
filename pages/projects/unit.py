"""One survey unit: its revisions, and opening, submitting, restoring or withdrawing them."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, html, no_update
from dash.development.base_component import Component

from dss_core.errors import InputError
from dss_core.projects import mending, opening, review, rules, units
from dss_core.projects.history import Project, Revision
from dss_core.projects.show import units as view
from pages._ui.blocks import cards
from pages._ui.saving import PROJECT, TYPED_NAME, actor
from pages._ui.shell import NAVIGATE
from pages._ui.widgets import (
    asking,
    button,
    choice,
    choice_data,
    cleared_by,
    field_row,
    folded,
    live,
    on_each,
    problem,
    row,
    told,
)
from pages.classification.reopening import reopened
from pages.difficulty.chosen import CHOSEN, chosen_site, replaced
from pages.projects.choosing import CHANGED, REREAD, in_view, reread
from pages.stop_dig.in_hand import IN_HAND, InHand, in_hand, offer_undo
from pages.stop_dig.verdict import HANDED_OVER

_UNIT, _REVISION = State("unit-choice", "value"), State("revision-choice", "value")
_CHANGING = ("unit-submit", "revision-restore", "revision-withdraw")


def layout() -> Component:
    one_revision = folded(
        "Open, restore or withdraw a revision",
        html.P(
            "Restoring saves it again as the latest. A withdrawn one's results no longer count. "
            "Both stay in the history with your reason, where the regulator sees them.",
            className="caption",
        ),
        field_row(
            choice("revision-choice", "Revision", [], None, w=280),
            button("Open", "revision-open"),
            dmc.TextInput(id="revision-reason", label="Reason", value="", w=300),
            button("Restore", "revision-restore"),
            button("Withdraw", "revision-withdraw"),
        ),
        told("revision-told"),
    )
    return html.Div(
        [
            html.P(
                "To add a revision, open the unit in Stop-dig, add the new results or list there, "
                "and save it.",
                className="caption",
            ),
            field_row(
                choice("unit-choice", "Survey unit", [], None),
                button("Open in Stop-dig", "unit-open"),
                button("Open in Classification", "unit-reopen"),
                button("Submit for review", "unit-submit", main=True),
            ),
            told("unit-told"),
            one_revision,
            live("unit-history"),
        ],
        id="project-unit",
        className="part",
        hidden=True,
    )


cleared_by("unit-told", Input(PROJECT, "value"), Input("unit-choice", "value"))
cleared_by("revision-told", Input("revision-choice", "value"))


@callback(
    Output("unit-choice", "data"),
    Output("unit-choice", "value"),
    Output("project-unit", "hidden"),
    *(Output(name, "disabled") for name in _CHANGING),
    Input(PROJECT, "value"),
    Input(CHANGED, "data"),
    _UNIT,
    IN_HAND.state,
)
def list_units(
    project_id: str | None, _: object, unit: str | None, held: object
) -> tuple[Any, ...]:
    project = in_view(project_id)
    names, opened = project.units, in_hand(held).unit
    wanted = [unit, opened.name if opened else None, *names]
    is_barred = project.id == opening.EXAMPLE_ID or not rules.may_add(project, Revision)
    chosen = next((name for name in wanted if name in names), None)
    return names, chosen, not names, *[is_barred] * len(_CHANGING)


@callback(
    Output("unit-history", "children"),
    Output("revision-choice", "data"),
    Output("revision-choice", "value"),
    Input("unit-choice", "value"),
    Input(PROJECT, "value"),
)
def show_unit(unit: str, project_id: str | None) -> tuple[Any, Any, Any]:
    project = in_view(project_id)
    if unit not in project.units:
        return None, [], None
    steps = units.unit_history(project, unit)
    labels = {
        step.entry.id: f"{number}: {step.entry.at[:16]}{' (withdrawn)' * bool(step.withdrawal)}"
        for number, step in enumerate(steps, 1)
    }
    over_time = view.confidence_over_time(steps, project.settings.confidence)
    return (
        cards([view.revisions(steps), over_time]),
        choice_data(labels),
        project.latest(unit)[0].id,
    )


@on_each(
    [Input("unit-open", "n_clicks"), Input("revision-open", "n_clicks")],
    outputs=[NAVIGATE, IN_HAND.output, HANDED_OVER.output],
    states=[State(PROJECT, "value"), _UNIT, _REVISION, IN_HAND.state],
)
def open_in_stop_dig(
    source: str, _: int, project_id: str | None, unit: str, revision_id: str, data: object
) -> tuple[Any, ...]:
    project, held = opening.open_project(actor(), project_id), in_hand(data)
    if source == "unit-open":
        opened = _latest(project, unit, held)
    else:
        opened = InHand.of_revision(project, revision_id)
        offer_undo(held)
    return "/stop-dig", IN_HAND.write(opened), HANDED_OVER.write(project.settings)


@on_each(
    [Input("unit-reopen", "n_clicks")],
    outputs=[NAVIGATE, CHOSEN.output, IN_HAND.output, HANDED_OVER.output],
    states=[State(PROJECT, "value"), _UNIT, IN_HAND.state, CHOSEN.state],
)
def open_in_classification(
    _source: str, _: int, project_id: str | None, unit: str, data: object, site: object
) -> tuple[Any, ...]:
    """Stop-dig gets the unit too, so that a new ranking joins its results."""
    project = opening.open_project(actor(), project_id)
    opened = _latest(project, unit, in_hand(data))
    chosen = replaced(chosen_site(site), reopened(opened.spec))
    settings = HANDED_OVER.write(project.settings)
    return "/classification", CHOSEN.write(chosen), IN_HAND.write(opened), settings


def _latest(project: Project, unit: str, held: InHand) -> InHand:
    """Unsaved changes to this unit are kept. Saving them joins any later revision."""
    opened = InHand.of_revision(project, project.latest(unit)[0].id)
    if held.is_of(project.id, unit) and held.is_unsaved:
        return replace(held, draw=opened.draw or held.draw)
    offer_undo(held)
    return opened


@on_each(
    [Input("unit-submit", "n_clicks")],
    [Input("unit-submit-anyway", "n_clicks")],
    outputs=[NAVIGATE, Output("unit-told", "children")],
    states=[State(PROJECT, "value"), _UNIT, TYPED_NAME, IN_HAND.state],
)
def submit(
    source: str, _: int, project_id: str, unit: str, typed_name: str, data: object
) -> tuple[Any, Any]:
    if (held := in_hand(data)).is_of(project_id, unit) and held.is_unsaved:
        return no_update, problem(
            "Stop-dig holds changes to this unit that are not saved. Save or remove them first."
        )
    try:
        is_confirmed = source == "unit-submit-anyway"
        entry = review.submit(actor(typed_name), project_id, unit, confirmed=is_confirmed)
    except rules.NeedsConfirming as question:
        return no_update, asking(
            [str(question)], row(button("Submit anyway", "unit-submit-anyway"))
        )
    except InputError as error:
        return no_update, problem(error)
    return f"/review?id={opening.review_key(project_id, entry)}", None


@on_each(
    [Input("revision-restore", "n_clicks"), Input("revision-withdraw", "n_clicks")],
    [Input("revision-restore-anyway", "n_clicks")],
    [Input("revision-withdraw-anyway", "n_clicks")],
    outputs=[REREAD, Output("revision-told", "children"), Output("revision-reason", "value")],
    states=[State(PROJECT, "value"), _REVISION, State("revision-reason", "value"), TYPED_NAME],
)
def restore_or_withdraw(
    source: str, _: int, project_id: str, revision_id: str, reason: str, typed_name: str
) -> tuple[Any, Any, Any]:
    verb, _dash, anyway = source.removeprefix("revision-").partition("-")
    act = mending.restore if verb == "restore" else mending.withdraw
    try:
        act(actor(typed_name), project_id, revision_id, reason, confirmed=bool(anyway))
    except rules.NeedsConfirming as question:
        go_on = row(button(f"{verb.title()} anyway", f"revision-{verb}-anyway"))
        return no_update, asking([str(question)], go_on), no_update
    except InputError as error:
        return no_update, problem(error), no_update
    return reread(), None, ""
