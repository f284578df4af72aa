"""The analyst's decisions: overrides, training digs, the library and the threshold."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import ALL, Input, Output, State, callback, html, no_update, set_props
from dash.development.base_component import Component

from dss_core.emi.munition_types import known_type
from dss_core.errors import InputError, name_some
from dss_core.stopdig.formats.dig_file import DigFile
from dss_core.stopdig.ids import IdIndex
from dss_core.survey.decisions import LONGEST_NAME, Action, Addition, Decisions, Override
from dss_core.survey.show import workbench
from pages._ui.blocks import cards
from pages._ui.labels import in_page_words
from pages._ui.state import Store
from pages._ui.widgets import (
    asking,
    button,
    cleared_by,
    field_row,
    live,
    number,
    on_each,
    problem,
    row,
    told,
    typed_number,
)
from pages.classification import cached as core
from pages.classification.looking import ANOMALY, digs_so_far
from pages.classification.ranking import RANK_AGAIN, RANKED
from pages.difficulty import cached as site
from pages.difficulty import repairing
from pages.difficulty.chosen import CHOSEN, UNDO, chosen_site
from pages.stop_dig.in_hand import IN_HAND

_LABELS = {"to_rank": "To rank", "threshold": "Last rank to dig"}
_BUTTONS: dict[str, Action] = {
    "decide-move": "move",
    "decide-dig": "dig",
    "decide-train": "train",
    "decide-no-train": "do not train",
}
_SUGGESTED = Store("additions-suggested", list[Addition], "memory")


def of_one_anomaly() -> Component:
    small: dict[str, Any] = {"size": "xs"}
    tools = field_row(
        dmc.TextInput(id="decide-reason", label="Reason", value="", w=230, **small),
        number("decide-rank", _LABELS["to_rank"], None, w=70, **small),
        button("Move", "decide-move", **small),
        button("Mark “dig”", "decide-dig", **small),
        button("Train on it", "decide-train", **small),
        button("Do not train", "decide-no-train", **small),
        dmc.TextInput(id="decide-name", label="It proved to be a", value="", w=130, **small),
        button("Add to the library", "decide-add", **small),
        button("Take back", "decide-undo", **small),
    )
    return html.Div([tools, told("decide-told")], className="part")


def prompts() -> Component:
    return html.Div(
        [
            live("suggested-repairs"),
            live("foreign-finds"),
            told("foreign-told"),
            _SUGGESTED.component(),
        ],
        className="part",
    )


def layout() -> list[Component]:
    about = html.P(
        "Set the threshold before digging. The list then marks each anomaly “dig” or “do not dig”, "
        "and a review shows any later change. Overrides are made under “Look”.",
        className="caption",
    )
    threshold = field_row(
        number("threshold", _LABELS["threshold"], None),
        button("Set the threshold", "threshold-set"),
        button("Use the proposed stop", "threshold-proposed", main=True),
        button("Clear", "threshold-clear"),
    )
    return [
        html.Div([about, threshold, told("threshold-told")], className="part"),
        live("site-decisions"),
    ]


cleared_by("decide-told", Input(ANOMALY, "data"))


@callback(Output("site-decisions", "children"), RANKED.input)
def show_decisions(data: object) -> Component | None:
    if (spec := RANKED.read(data)) is None:
        return None
    result = core.result(spec)
    _, coverage, *_ = result.ranking_blocks()
    return cards([workbench.decisions(result), coverage])


def _decide(data: object, change: Callable[[Decisions], Decisions]) -> tuple[Any, Component | None]:
    """The site with its new decisions, unless they cannot be applied to it."""
    chosen = chosen_site(data)
    try:
        spec = chosen.site()
        after = replace(spec, decisions=change(spec.decisions))
        if after.decisions.additions == spec.decisions.additions:
            core.result(after)
        else:
            site.workup(replace(after, clearance_depths_m={}))
            set_props(RANK_AGAIN, {"data": True})
    except InputError as error:
        return no_update, problem(in_page_words(error, _LABELS))
    decided = replace(chosen, spec=replace(chosen.files(), decisions=after.decisions))
    return no_update if after == spec else CHOSEN.write(decided), None


@on_each(
    [Input(name, "n_clicks") for name in (*_BUTTONS, "decide-add", "decide-undo")],
    outputs=[CHOSEN.output, Output("decide-told", "children")],
    states=[
        CHOSEN.state,
        IN_HAND.state,
        State(ANOMALY, "data"),
        State("anomaly-sought", "error"),
        *(State(f"decide-{name}", "value") for name in ("reason", "rank", "name")),
    ],
)
def decide_of_one(
    source: str,
    _: int,
    data: object,
    held: object,
    name: str | None,
    not_found: str | None,
    reason: str,
    rank: str,
    munition: str,
) -> tuple[Any, Component | None]:
    def change(before: Decisions) -> Decisions:
        if name is None:
            raise InputError("Choose an anomaly first.")
        if not_found:
            raise InputError(f"{not_found} Mend or clear it, to be sure which anomaly you mean.")
        if source == "decide-add":
            _refuse_clutter(name, digs_so_far(chosen_site(data).site(), held))
            return before.with_addition(Addition(name, munition.strip()))
        if source == "decide-undo":
            after = before.without_addition(name).without_override(name)
            if after == before:
                raise InputError(f"Nothing is decided of {name}.")
            UNDO.offer(chosen_site(data), f"What was decided of {name} was taken back.")
            return after
        to_rank = typed_number(rank, "to_rank", whole=True) if source == "decide-move" else None
        return before.with_override(Override(name, _BUTTONS[source], reason.strip(), to_rank))

    return _decide(data, change)


def _refuse_clutter(name: str, file: DigFile | None) -> None:
    """Its entry would make the seeds, and so the claim, speak of a munition that it is not."""
    if file and name in file.digs.ids:
        at = file.digs.ids.index(name)
        if file.digs.dug[at] and not file.digs.toi[at]:
            raise InputError(f"{name} was dug, and held no munition, so it cannot stand for one.")


@on_each(
    [Input(f"threshold-{name}", "n_clicks") for name in ("set", "proposed", "clear")],
    outputs=[CHOSEN.output, Output("threshold-told", "children")],
    states=[CHOSEN.state, RANKED.state, State("threshold", "value")],
)
def set_threshold(source: str, _: int, data: object, ranked: object, typed: str) -> tuple[Any, Any]:
    def change(before: Decisions) -> Decisions:
        if source == "threshold-clear":
            return replace(before, threshold=None)
        if source == "threshold-set":
            return replace(before, threshold=typed_number(typed, "threshold", whole=True))
        if (proposed := core.result(RANKED.need(ranked)).proposed_stop_rank) is None:
            raise InputError("Only synthetic seeds propose a stop. Type a rank.")
        return replace(before, threshold=proposed)

    return _decide(data, change)


@callback(Output("suggested-repairs", "children"), RANKED.input)
def offer_repairs(data: object) -> Component | None:
    faults = core.result(spec).faults if (spec := RANKED.read(data)) else []
    repairs = dict.fromkeys(f.fault.repair for f in faults if f.fault.repair and len(f.anomalies))
    offered = [
        button(f"Repair: {each}…", {"type": "suggest-repair", "what": each}) for each in repairs
    ]
    return row(*offered) if offered else None


@on_each([Input({"type": "suggest-repair", "what": ALL}, "n_clicks")], outputs=[], states=[])
def fill_in_repair(source: Any, _: int) -> None:
    repairing.suggest(source["what"])


@callback(Output("foreign-finds", "children"), _SUGGESTED.output, RANKED.input, IN_HAND.state)
def offer_additions(data: object, held: object) -> tuple[list[Component], Any]:
    """For each type that the digs found and the library lacks, its best-fitted find."""
    if (spec := RANKED.read(data)) is None or (file := digs_so_far(spec, held)) is None:
        return [], None
    result, by_type = core.result(spec), dict[str, list[str]]()
    for name, kind in file.digs.foreign_finds.items():
        if not known_type(kind, result.library):
            by_type.setdefault(kind, []).append(name)
    index, shown, suggested = IdIndex(result.site.ids), list[Component](), list[Addition]()
    for kind, names in by_type.items():
        best = names[np.nan_to_num(result.flags.coherence[index.places_of(names)]).argmax()]
        add = button(
            f"Add {best} as {kind}, and rank again", {"type": "add-find", "index": len(shown)}
        )
        shown.append(
            asking(
                [f"The digs found {kind} at {name_some(names)}, which the library lacks."], row(add)
            )
        )
        suggested.append(Addition(best, kind[:LONGEST_NAME]))
    return shown, _SUGGESTED.write(suggested)


@on_each(
    [Input({"type": "add-find", "index": ALL}, "n_clicks")],
    outputs=[CHOSEN.output, Output("foreign-told", "children")],
    states=[CHOSEN.state, _SUGGESTED.state],
)
def add_find(source: Any, _: int, data: object, suggested: object) -> tuple[Any, Any]:
    addition = _SUGGESTED.need(suggested)[source["index"]]
    return _decide(data, lambda before: before.with_addition(addition))
