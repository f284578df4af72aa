"""The fields of a scenario."""

from collections.abc import Mapping, Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from dss_core.emi.library import FRAGMENTS, built_in_items
from dss_core.emi.noise import PRESETS
from dss_core.emi.sensors import built_in_sensors
from dss_core.errors import InputError
from dss_core.forecast.scenario import IDEAL, Scenario
from dss_core.forecast.show.summary import METHOD_NAMES
from dss_core.survey.ranked_list import CHOICES
from dss_core.survey.show.ranking import METHODS
from pages._ui.labels import HEIGHT, in_page_words
from pages._ui.shell import aria
from pages._ui.state import Store
from pages._ui.widgets import button, choice, number
from pages.scenario.draft import FIELD_LIKE, OWN, Draft, draft_in_hand

FORM = "scenario-form"
DRAWN = Store("scenario-drawn", Draft, "memory")  # what the form was last drawn from

_NEIGHBOURS = {
    "none": "None",
    "uniform": "Uniform separation",
    "normal": "Normal separation",
    "density": "From anomaly density",
}
_IMPERFECTIONS = {
    "item_variation": "Item variation (0–1)",
    "elongation": "Item length ×",
    "soil": "Soil, over the noise",
    "noise_variation": "Noise variation (0–1)",
    "gain_error": "Gain error (0–1)",
    "tilt_deg": "Tilt (degrees)",
    "off_flag_m": "Off the flag (m)",
    "fragments": "Fragments in view",
    "large_pieces": "Large pieces (0–1)",
}
_LABELS = {
    "item": "Item",
    "count": "Count",
    "scale": "Strength ×",
    "orientation": "Orientation",
    "depth_m.0": "From (m)",
    "depth_m.1": "Down to (m)",
    "neighbours.per_hectare": "Anomalies per hectare",
    "neighbours.separation_m.0": "Nearest (m)",
    "neighbours.separation_m.1": "Farthest (m)",
    "neighbours.separation_m.mean": "Mean distance (m)",
    "neighbours.separation_m.sd": "Its deviation (m)",
    "neighbours.share": "Share with one (0–1)",
    "neighbours.count": "Neighbours (1 or 2)",
    "neighbours.placement": "Where a neighbour lies",
    "sensor": "Sensor",
    "height_m": HEIGHT,
    "noise": "Noise",
    "noise_scale": "Noise ×",
    "offset_m": "Centring error (m)",
    "features": "Rank by",
    "method": "Forecast method",
    "channels.0": "First channel",
    "channels.1": "Last channel",
    "costs.dig": "A dig",
    "costs.cued": "A cued measurement",
    "costs.clutter_growth": "Clutter growth",
    **{f"imperfections.{name}": label for name, label in _IMPERFECTIONS.items()},
}
_CLASSES = {"toi": "Munition", "clutter": "Clutter"}


def _label(name: str) -> str:
    return _LABELS[name.split(".", 2)[-1] if name.partition(".")[0] in _CLASSES else name]


def fields_at_fault(error: InputError, draft: Draft) -> list[str]:
    """A range that is wrong is wrong in both its fields."""
    is_a_field = error.field not in (None, "neighbours", *_CLASSES)
    return [n for n in draft.names_in_use() if is_a_field and f"{n}.".startswith(f"{error.field}.")]


def in_form_words(error: InputError, draft: Draft) -> str:
    """An error names TOML keys and tables; the form has labels."""
    if not (names := fields_at_fault(error, draft)):
        return in_page_words(error)
    field, text = str(error.field), str(error)
    if "." in field and text.startswith("In "):  # "In toi 1: count is ..."
        text = text.partition(": ")[2]
    text = in_page_words(InputError(text, field=field), {field: " – ".join(map(_label, names))})
    side, _, rest = field.partition(".")
    return (
        f"{_CLASSES[side]} {int(rest.partition('.')[0]) + 1}: {text}" if side in _CLASSES else text
    )


def scenario_in_hand(data: object) -> Scenario:
    """For whatever uses the form's scenario. While the form is invalid, there is none."""
    draft = draft_in_hand(data)
    try:
        return draft.scenario()
    except InputError as error:
        why = in_form_words(error, draft)
        raise InputError(f"The scenario in Scenario design needs mending first. {why}") from error


def field_id(name: Any) -> dict[str, Any]:
    return {"type": "scenario-field", "name": name}


def action_id(action: Any, side: Any = "", index: Any = 0) -> dict[str, Any]:
    return {"type": "scenario-action", "action": action, "side": side, "index": index}


class Form:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft

    def groups(self) -> list[Component]:
        return [
            self._classes("toi", "Munitions", "Add a munition"),
            self._classes("clutter", "Clutter", "Add a class of clutter"),
            self._neighbours(),
            self._sensor(),
            _group(
                "Classification",
                self._choice(
                    "features", {name: METHODS[name] for name in CHOICES}, className="span"
                ),
                html.P("For the L123 and L1 matches only:", className="caption span"),
                self._number("channels.0", placeholder="Automatic"),
                self._number("channels.1", placeholder="Automatic"),
                self._choice("method", METHOD_NAMES, className="span"),
            ),
            _group(
                "Costs (placeholders)",
                self._number("costs.dig"),
                self._number("costs.cued"),
                self._number("costs.clutter_growth", "Factor for each 10 cm deeper."),
            ),
            self._survey(),
        ]

    def _survey(self) -> Component:
        mode = choice(
            {"type": "scenario-mode", "of": "survey"},
            "Imperfections",
            {FIELD_LIKE: "As in the field (illustrative)", IDEAL: "Ideal: none"},
            self.draft.survey,
            "The forecast of a match leaves these out.",
            size="xs",
            className="span",
        )
        sizes = {} if self.draft.survey == IDEAL else _IMPERFECTIONS
        fields = [self._number(f"imperfections.{name}") for name in sizes]
        return _group("The survey", mode, *fields)

    def _classes(self, side: str, title: str, add: str) -> Component:
        own = [item["name"] for item in self.draft.own.get("library", [])]
        spread = [FRAGMENTS] if side == "clutter" else []
        items = list(dict.fromkeys([*own, *spread, *built_in_items()]))
        size, rows = self.draft.size(side), []
        for index in range(size):
            at = f"{side}.{index}"
            remove = button(
                "Remove",
                action_id("remove", side, index),
                size="compact-xs",
                **aria(label=f"Remove {title} {index + 1}"),
            )
            fields = [
                self._choice(f"{at}.item", items),
                self._number(f"{at}.count"),
                self._number(f"{at}.scale"),
                self._choice(f"{at}.orientation", ("random", "horizontal", "vertical")),
                self._number(f"{at}.depth_m.0"),
                self._number(f"{at}.depth_m.1"),
            ]
            rows.append(html.Div([*fields, remove if size > 1 else None], className="class-fields"))
        return _group(
            title,
            *rows,
            html.Div(button(add, action_id("add", side), size="compact-xs"), className="span"),
        )

    def _neighbours(self) -> Component:
        mode = self.draft.neighbours
        fields = [
            choice(
                {"type": "scenario-mode", "of": "neighbours"},
                "Other objects in view",
                _NEIGHBOURS,
                mode,
                size="xs",
                className="span",
            )
        ]
        if mode == "density":
            fields.append(self._number("neighbours.per_hectare"))
        elif mode != "none":
            parts = ("0", "1") if mode == "uniform" else ("mean", "sd")
            fields += [self._number(f"neighbours.separation_m.{part}") for part in parts]
            fields.append(self._number("neighbours.share"))
        if mode != "none":
            fields.append(self._number("neighbours.count"))
            places = {
                "own depth": "Beside, at its own depth",
                "same depth": "Beside, at the same depth",
                "above": "Straight above",
            }
            fields.append(self._choice("neighbours.placement", places, className="span"))
        return _group("Neighbours", *fields)

    def _sensor(self) -> Component:
        own = self.draft.own
        sensors = {name: name for name in built_in_sensors()} | (
            {OWN: own["sensor"]["name"]} if "sensor" in own else {}
        )
        noises = {name: f"{name.capitalize()} (illustrative)" for name in PRESETS} | (
            {OWN: "Your own"} if "noise" in own else {}
        )
        return _group(
            "Sensor and noise",
            self._choice("sensor", sensors),
            self._number("height_m", placeholder="Usual"),
            self._choice("noise", noises),
            self._number("noise_scale"),
            self._number("offset_m", "At most, from the sensor's centre."),
        )

    def _number(self, name: str, help_text: str | None = None, **props: Any) -> Component:
        return number(
            field_id(name), _label(name), self.draft.values[name], help_text, size="xs", **props
        )

    def _choice(
        self, name: str, options: Mapping[str, str] | Sequence[str], **props: Any
    ) -> Component:
        return choice(
            field_id(name), _label(name), options, self.draft.values[name], size="xs", **props
        )


def _group(title: str, *fields: Component) -> Component:
    return html.Fieldset([html.Legend(title), html.Div(list(fields), className="pair")])
