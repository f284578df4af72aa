"""Saving the list to a survey unit, and settling what that would overrule."""

from dataclasses import dataclass, replace
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, callback, dcc, no_update, set_props
from dash.development.base_component import Component

from dss_core.errors import InputError, name_some
from dss_core.projects import rules, saving, store
from dss_core.projects.saving import Consent, SaveQuestion
from dss_core.projects.show import changes as view
from dss_core.stopdig.joining import TOI_RESULTS
from pages._ui.saving import PROJECT, TYPED_NAME, actor, chosen_project, save_fields, saved
from pages._ui.state import Store
from pages._ui.widgets import asking, button, cleared_by, on_each, problem, row, told
from pages.stop_dig.in_hand import IN_HAND, InHand, in_hand

_MOST_APART = 20  # disputes that are not about a TOI; more than these share one tick


@dataclass(frozen=True)
class _Asked:
    heads: tuple[str, ...]
    by_tick: list[list[str]]  # the anomalies that each tick box stands for


_ASKED = Store("stop-save-asked", _Asked, "memory")


def layout() -> Component:
    return save_fields(
        "stop",
        "Survey unit",
        told("stop-save-question"),
        _ASKED.component(),
        dcc.Store("stop-named"),
    )


cleared_by(
    "stop-save-question", IN_HAND.input, Input(PROJECT, "value"), Input("stop-save-as", "value")
)


@callback(
    Output("stop-save-as", "value"),
    Output("stop-named", "data"),
    IN_HAND.input,
    State("stop-named", "data"),
)
def name_the_list(data: object, named: str | None) -> tuple[Any, Any]:
    """An opened unit saves to itself. No other list inherits its name."""
    held = in_hand(data)
    key = held.unit.revision_id if held.unit else held.spec.list_key
    if key == named:
        return no_update, no_update
    if held.unit:
        is_open_to_us = held.unit.project_id in store.names(actor())
        set_props(PROJECT, {"value": held.unit.project_id if is_open_to_us else None})
    return held.unit.name if held.unit else "", key


@callback(
    Output("stop-saved", "children"),
    IN_HAND.input,
    Input(PROJECT, "value"),
    Input("stop-save-as", "value"),
)
def say_if_saved(data: object, project_id: str | None, name: str) -> Component | None:
    held = in_hand(data)
    if held.unit is None or held.is_unsaved or not held.is_of(project_id, name):
        return None
    return saved(f"Saved as revision {held.unit.number} of {held.unit.name}.")


@callback(Output("stop-save-as", "data"), Input(PROJECT, "value"), Input("stop-named", "data"))
def suggest_units(project_id: str | None, _: object) -> list[str]:
    is_open_to_us = project_id in store.names(actor())
    return store.open_project(actor(), str(project_id)).units if is_open_to_us else []


@on_each(
    [Input("stop-to-project", "n_clicks")],
    [Input({"type": "stop-save-answer", "is": ALL}, "n_clicks")],
    outputs=[IN_HAND.output, Output("stop-save-question", "children"), _ASKED.output],
    states=[
        IN_HAND.state,
        TYPED_NAME,
        State(PROJECT, "value"),
        State("stop-save-as", "value"),
        _ASKED.state,
        State({"type": "stop-save-tick", "index": ALL}, "checked"),
    ],
)
def save(
    source: Any,
    _clicks: int,
    data: object,
    typed_name: str,
    project_id: str | None,
    unit: str | None,
    asked: object,
    ticks: list[bool],
) -> tuple[Any, Any, Any]:
    if source == _answer("no"):
        return no_update, None, None
    held, who = in_hand(data), actor(typed_name)
    try:
        project_id = chosen_project(project_id)
        entry = saving.save_revision(
            who,
            project_id,
            rules.checked_text("“Survey unit”", unit),
            held.spec,
            began_from=held.unit.revision_id if held.unit else None,
            consent=_consent(_ASKED.need(asked), ticks) if source == _answer("yes") else None,
        )
    except SaveQuestion as question:
        return no_update, *_ask(question)
    except InputError as error:
        return no_update, problem(error), None
    now = InHand.of_revision(store.open_project(who, project_id), entry.id)
    return IN_HAND.write(replace(now, draw=held.draw or now.draw)), None, None


def _answer(word: str) -> dict[str, Any]:
    return {"type": "stop-save-answer", "is": word}


def _consent(asked: _Asked, ticks: list[bool]) -> Consent:
    ticked = [names for names, is_ticked in zip(asked.by_tick, ticks, strict=True) if is_ticked]
    return Consent(asked.heads, mine_stands={name for names in ticked for name in names})


def _ask(question: SaveQuestion) -> tuple[Component, Any]:
    """The ticks start so that every TOI is kept."""
    disputes = sorted(question.clashes.disputes, key=lambda each: not each.is_about_a_toi)
    lesser = [each.id for each in disputes if not each.is_about_a_toi]
    together = lesser if len(lesser) > _MOST_APART else []
    ticks = [
        (view.dispute(each), each.mine in TOI_RESULTS, [each.id])
        for each in disputes[: len(disputes) - len(together)]
    ]
    if together:
        ticks.append((f"{name_some(together)}, none of them a TOI", False, together))
    boxes = [
        dmc.Checkbox(id={"type": "stop-save-tick", "index": index}, label=label, checked=is_ticked)
        for index, (label, is_ticked, _) in enumerate(ticks)
    ]
    verb = f"Replace {question.unit}" if question.clashes.is_another_list else "Save anyway"
    buttons = row(button(verb, _answer("yes")), button("Do not save", _answer("no"), main=True))
    asked = _Asked(tuple(each.id for each in question.heads), [names for *_, names in ticks])
    return asking(view.save_question(question), *boxes, buttons), _ASKED.write(asked)
