"""The fields that say how a site's file is read and ranked."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, callback, ctx, dcc, html, no_update
from dash.development.base_component import Component

from dss_core.emi.library import built_in_items
from dss_core.emi.sensors import Sensor, built_in_sensors
from dss_core.survey.ranked_list import CHOICES
from dss_core.survey.show.ranking import METHODS
from pages._ui.owned_fields import OwnedFields
from pages._ui.widgets import choice, folded, number
from pages.difficulty import cached as core
from pages.difficulty.chosen import CHOSEN, DEPTH, Chosen, chosen_site, label

_FROM_FILE, _OWN = "As the file says", "Your own"
_READING = OwnedFields("site-options", CHOSEN.input, key="drawing")
_RANKING = OwnedFields("site-ranking-options", CHOSEN.input, key="drawing")


def _option(drawing: Any, name: Any) -> dict[str, Any]:
    return {"type": "site-option", "drawing": drawing, "name": name}


def reading_layout() -> Component:
    return _fields(_READING)


def ranking_layout() -> Component:
    return folded("Ranking and clearance depths", _fields(_RANKING))


def _fields(fields: OwnedFields) -> Component:
    return html.Div([*fields.layout("fields"), dcc.Store(id=f"{fields.id}-drawn")])


def _drawing(
    fields: OwnedFields, key_of: Callable[[Chosen], str], draw: Callable[[Chosen], list[Component]]
) -> None:
    """Drawing a field again would take its focus, so that waits until the fields are others."""

    @callback(
        *fields.outputs,
        Output(f"{fields.id}-drawn", "data"),
        CHOSEN.input,
        State(f"{fields.id}-drawn", "data"),
    )
    def redraw(data: object, drawn: str | None) -> tuple[Any, Any, Any]:
        if (chosen := chosen_site(data)).is_metrics:
            return None, chosen.drawing, None
        key = key_of(chosen)
        return no_update if key == drawn else draw(chosen), chosen.drawing, key


def _munitions(chosen: Chosen) -> list[str]:
    return core.munition_types(chosen.files())


def _number(chosen: Chosen, name: str, **props: Any) -> Component:
    field_id = _option(chosen.drawing, name)
    return number(field_id, label(name), chosen.typed.get(name), is_costly=True, **props)


def _reading_fields(chosen: Chosen) -> list[Component]:
    spec = chosen.files()
    sensors = [_FROM_FILE, *built_in_sensors(), *([_OWN] if chosen.own_sensor else [])]
    sensor = _OWN if isinstance(spec.sensor, Sensor) else spec.sensor or _FROM_FILE
    for_soundings = [
        choice(_option(chosen.drawing, "sensor"), "Sensor", sensors, sensor),
        _number(chosen, "height_m", help_text="Blank: the file's, or the usual."),
    ]
    return [
        *(for_soundings if spec.kind == "soundings" else []),
        _number(chosen, "to_built_in", help_text="Needed for the built-in munitions."),
        dmc.MultiSelect(
            id=_option(chosen.drawing, "items"),
            label="Built-in munitions expected",
            data=[*built_in_items()],
            value=[*spec.items],
            className="double",
        ),
    ]


def _ranking_fields(chosen: Chosen) -> list[Component]:
    spec = chosen.files()
    rankings: dict[str, str] = {name: METHODS[name] for name in CHOICES}
    method = _option(chosen.drawing, "ranking")
    fields = [choice(method, "Rank by", rankings, spec.ranking, className="double")]
    if spec.ranking != "classifier":
        ends = ("first_channel", "last_channel")
        fields += [_number(chosen, name, placeholder="Automatic") for name in ends]
    elif spec.kind == "soundings":
        fields += [
            _number(chosen, DEPTH + name, placeholder="Past its deepest match")
            for name in _munitions(chosen)
        ]
    return fields


_drawing(_READING, lambda chosen: chosen.drawing, _reading_fields)
_drawing(
    _RANKING,
    lambda chosen: f"{chosen.drawing} {chosen.files().ranking} {_munitions(chosen)}",
    _ranking_fields,
)


@callback(
    CHOSEN.also_output, Input(_option(ALL, ALL), "value"), CHOSEN.state, prevent_initial_call=True
)
def follow_options(_values: list[Any], data: object) -> Any:
    """Every field is read, not only the one that changed, so none can be shown but not used."""
    before = chosen_site(data)
    shown = {
        each["id"]["name"]: each.get("value")
        for each in ctx.inputs_list[0]
        if each["id"]["drawing"] == before.drawing
    }
    if not shown:
        return no_update
    spec = before.files()
    sensor = shown.pop("sensor", _FROM_FILE)
    spec = replace(
        spec,
        sensor={_FROM_FILE: None, _OWN: before.own_sensor}.get(sensor, sensor),
        items=tuple(shown.pop("items", spec.items)),
        ranking=shown.pop("ranking", spec.ranking),
    )
    typed = {name: text for name, text in (before.typed | shown).items() if text}
    if (spec, typed) == (before.files(), before.typed):
        return no_update
    return CHOSEN.write(replace(before, spec=spec, typed=typed))
