"""The fields of a scenario."""

from collections.abc import Mapping, Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from dss_core.display.phrases import sentence
from dss_core.emi.library import FRAGMENTS, built_in_items
from dss_core.emi.noise import PRESETS
from dss_core.emi.sensors import built_in_sensors
from dss_core.forecast.scenario import IDEAL
from dss_core.forecast.show.summary import METHOD_NAMES
from pages._ui.shell import aria
from pages._ui.widgets import button, choice, number
from pages.scenario.draft import FIELD_LIKE, OWN, Draft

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
_WORDS = {
    "In toi": "In munition",
    "depth_m": "the depth in metres",
    "separation_m": "the distance in metres",
    "height_m": "the height in metres",
    "offset_m": "the centring error in metres",
    "noise_scale": "the noise factor",
    "per_hectare": "the density",
    "clutter_growth": "the clutter growth",
    ": scale": ": the strength",
}


def in_form_words(error: Exception) -> str:
    """An error names TOML keys; the form has labels."""
    text = str(error)
    for key, words in _WORDS.items():
        text = text.replace(key, words)
    return sentence(text)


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
                self._choice("features", "Features", {"L123": "L1, L2 and L3", "L1": "L1 alone"}),
                self._choice("method", "Forecast method", METHOD_NAMES),
                self._number("channels.0", "First channel", placeholder="1"),
                self._number("channels.1", "Last channel", placeholder="All"),
            ),
            _group(
                "Costs (placeholders)",
                self._number("costs.dig", "A dig"),
                self._number("costs.cued", "A cued measurement"),
                self._number(
                    "costs.clutter_growth", "Clutter growth", "Factor for each 10 cm deeper."
                ),
            ),
            self._survey(),
        ]

    def _survey(self) -> Component:
        mode = choice(
            {"type": "scenario-mode", "of": "survey"},
            "Imperfections",
            {FIELD_LIKE: "As in the field (illustrative)", IDEAL: "Ideal: none"},
            self.draft.survey,
            "For simulate-site. The forecast is of an ideal survey.",
            size="xs",
            className="span",
        )
        sizes = {} if self.draft.survey == IDEAL else _IMPERFECTIONS
        fields = [self._number(f"imperfections.{name}", label) for name, label in sizes.items()]
        return _group("Simulated surveys", mode, *fields)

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
                self._choice(f"{at}.item", "Item", items),
                self._number(f"{at}.count", "Count"),
                self._number(f"{at}.scale", "Strength ×"),
                self._choice(
                    f"{at}.orientation", "Orientation", ("random", "horizontal", "vertical")
                ),
                self._number(f"{at}.depth_m.0", "From (m)"),
                self._number(f"{at}.depth_m.1", "Down to (m)"),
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
            fields.append(self._number("neighbours.per_hectare", "Anomalies per hectare"))
        elif mode != "none":
            parts = (
                {"0": "Nearest (m)", "1": "Farthest (m)"}
                if mode == "uniform"
                else {"mean": "Mean distance (m)", "sd": "Its deviation (m)"}
            )
            fields += [
                self._number(f"neighbours.separation_m.{part}", label)
                for part, label in parts.items()
            ]
            fields.append(self._number("neighbours.share", "Share with one (0–1)"))
        if mode != "none":
            fields.append(self._number("neighbours.count", "Neighbours (1 or 2)"))
            places = {
                "own depth": "Beside, at its own depth",
                "same depth": "Beside, at the same depth",
                "above": "Straight above",
            }
            fields.append(
                self._choice(
                    "neighbours.placement", "Where a neighbour lies", places, className="span"
                )
            )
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
            self._choice("sensor", "Sensor", sensors),
            self._number("height_m", "Height (m)", placeholder="Usual"),
            self._choice("noise", "Noise", noises),
            self._number("noise_scale", "Noise ×"),
            self._number("offset_m", "Centring error (m)", "At most, from the sensor's centre."),
        )

    def _number(
        self, name: str, label: str, help_text: str | None = None, **props: Any
    ) -> Component:
        return number(field_id(name), label, self.draft.values[name], help_text, size="xs", **props)

    def _choice(
        self, name: str, label: str, options: Mapping[str, str] | Sequence[str], **props: Any
    ) -> Component:
        return choice(field_id(name), label, options, self.draft.values[name], size="xs", **props)


def _group(title: str, *fields: Component) -> Component:
    return html.Fieldset([html.Legend(title), html.Div(list(fields), className="pair")])
