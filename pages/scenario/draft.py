"""A scenario as the form holds it: whatever was typed, valid or not, under dotted field names."""

from dataclasses import dataclass, field, replace
from typing import Any

from dss_core.emi.library import FRAGMENTS, find_item
from dss_core.errors import InputError
from dss_core.forecast.formats.scenarios import plain_data
from dss_core.forecast.presets import EXAMPLE
from dss_core.forecast.scenario import IDEAL, Imperfections, Normal, Scenario, Target, ends
from dss_core.records import parse
from dss_core.runtime.uploads import Upload
from pages._ui.state import Store
from pages._ui.undo import Undo
from pages._ui.widgets import typed_number

OWN = "own"  # stands in a list of choices for the user's own sensor or noise
FIELD_LIKE = "field-like"
SIDES = ("toi", "clutter")
_TEXT = ("sensor", "noise", "features", "method", "item", "orientation", "placement")
_OPTIONAL = ("height_m", "channels.0", "channels.1")
_WHOLE = ("count", "channels")
_SHARES = ("share", "item_variation", "noise_variation", "gain_error", "large_pieces")
_NEIGHBOUR_FIELDS = {
    "none": (),
    "uniform": ("share", "separation_m.0", "separation_m.1", "placement", "count"),
    "normal": ("share", "separation_m.mean", "separation_m.sd", "placement", "count"),
    "density": ("per_hectare", "placement", "count"),
}
_NEIGHBOUR_DEFAULTS = {
    "share": 0.2,
    "separation_m.0": 0.1,
    "separation_m.1": 0.4,
    "separation_m.mean": 0.2,
    "separation_m.sd": 0.05,
    "per_hectare": 2000,
    "placement": "own depth",
    "count": 1,
}


@dataclass(frozen=True)
class OwnFile:
    """A file of the user's own data, and what was said of it."""

    upload: Upload
    kind: str
    item: str
    factor: str  # as typed


@dataclass(frozen=True)
class Draft:
    values: dict[str, Any]
    neighbours: str = "none"
    own: dict[str, Any] = field(default_factory=dict)  # the user's sensor, noise and library
    survey: str = IDEAL  # or FIELD_LIKE
    last_file: OwnFile | None = None  # kept so that a factor typed later applies to it
    fault: str | None = None  # in what is now said of that file

    @classmethod
    def of(cls, scenario: Scenario) -> "Draft":
        data = plain_data(scenario)
        own = {
            key: data[key]
            for key in ("sensor", "noise", "library")
            if not isinstance(data.get(key, ""), str)
        }
        values = {
            key: OWN if key in own else data.get(key, "")
            for key in (
                "sensor",
                "height_m",
                "offset_m",
                "noise",
                "noise_scale",
                "features",
                "method",
            )
        }
        values |= dict(
            zip(("channels.0", "channels.1"), scenario.channels or ("", ""), strict=True)
        )
        values |= {
            f"costs.{name}": getattr(scenario.costs, name)
            for name in scenario.costs.__struct_fields__
        }
        for side in SIDES:
            for index, target in enumerate(getattr(scenario, side)):
                values |= _target_values(f"{side}.{index}", target, scenario)
        mode, near = _neighbour_values(scenario)
        draft = cls(
            values | {f"neighbours.{name}": value for name, value in near.items()}, mode, own
        )
        if scenario.imperfections == IDEAL:
            return draft
        return draft.with_survey(FIELD_LIKE, scenario.imperfections)

    def keeping(self, earlier: "Draft") -> "Draft":
        """With the user's costs and their own data, of which a preset or a site knows nothing."""
        costs = {name: typed for name, typed in earlier.values.items() if name.startswith("costs.")}
        kept = replace(self.with_values(costs), own=earlier.own | self.own)
        return kept.with_library([*earlier.own.get("library", []), *self.own.get("library", [])])

    def with_library(self, items: list[dict[str, Any]]) -> "Draft":
        """A later item takes the place of an earlier one of its name."""
        by_name = {each["name"]: each for each in [*self.own.get("library", []), *items]}
        return replace(self, own=self.own | {"library": [*by_name.values()]})

    def with_survey(self, survey: str, sizes: Imperfections | None = None) -> "Draft":
        """Sizes that were typed are kept."""
        usual = plain_data(sizes or Imperfections())
        values = {f"imperfections.{name}": size for name, size in usual.items()}
        return replace(self, survey=survey, values=values | self.values)

    def size(self, side: str) -> int:
        return sum(name.startswith(side) and name.endswith(".item") for name in self.values)

    def with_values(self, values: dict[str, Any]) -> "Draft":
        return replace(self, values=self.values | values)

    def with_class(self, side: str) -> "Draft":
        added = Target("60mm" if side == "toi" else "ISO Small", 20, (0.05, 0.3))
        return self.with_values(_target_values(f"{side}.{self.size(side)}", added))

    def without_class(self, side: str, index: int) -> "Draft":
        values = {}
        for name, value in self.values.items():
            head, *rest = name.split(".", 2)
            if head != side:
                values[name] = value
            elif int(rest[0]) != index:
                values[f"{side}.{int(rest[0]) - (int(rest[0]) > index)}.{rest[1]}"] = value
        return replace(self, values=values)

    def equipment(self) -> dict[str, Any]:
        """The sensor and library as plain data, whatever state the rest is in."""
        sensor = self.own["sensor"] if self.values["sensor"] == OWN else self.values["sensor"]
        typed = self.values["height_m"]
        height = {} if typed in ("", None) else {"height_m": typed_number(typed, "height_m")}
        return {"sensor": sensor, "library": self.own.get("library", []), **height}

    def names_in_use(self) -> list[str]:
        """What was typed for another kind of neighbour or survey is kept, but hidden."""
        shown = {f"neighbours.{name}" for name in _NEIGHBOUR_FIELDS[self.neighbours]}
        hidden = ("neighbours", "imperfections") if self.survey == IDEAL else ("neighbours",)
        return [name for name in self.values if name in shown or not name.startswith(hidden)]

    def scenario(self) -> Scenario:
        if self.fault:
            raise InputError(self.fault)
        tree: dict[str, Any] = {}
        for name in self.names_in_use():
            if (value := self.values[name]) in ("", None) and name in _OPTIONAL:
                continue
            *parents, leaf = name.split(".")
            node = tree
            for parent in parents:
                node = node.setdefault(parent, {})
            whole = any(part in _WHOLE for part in (leaf, *parents))
            if leaf in _TEXT:
                node[leaf] = value
            else:
                one_percent = 0.01 if leaf in _SHARES else None
                node[leaf] = typed_number(value, name, whole=whole, one_percent=one_percent)
        if len(tree.get("channels", "01")) == 1:
            raise InputError(
                "Give both the first and the last channel, or neither.", field="channels"
            )
        own = {key: value for key, value in self.own.items() if tree.get(key, OWN) == OWN}
        return parse({"imperfections": IDEAL} | _with_lists(tree) | own, Scenario)


DRAFT = Store("scenario-draft", Draft)  # what has been typed
UNDO = Undo(DRAFT)


def draft_in_hand(data: object) -> Draft:
    return DRAFT.read(data) or Draft.of(EXAMPLE)


def _with_lists(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    if "0" in node:
        return [_with_lists(node[str(index)]) for index in range(len(node))]
    return {key: _with_lists(value) for key, value in node.items()}


def _target_values(prefix: str, target: Target, scenario: Scenario | None = None) -> dict[str, Any]:
    top, bottom = ends(target.depth_m)
    item = find_item(target.item, scenario.library if scenario else ())
    parts = {
        "item": item.name if item else FRAGMENTS,
        "count": target.count,
        "depth_m.0": top,
        "depth_m.1": bottom,
        "scale": target.scale,
        "orientation": target.orientation,
    }
    return {f"{prefix}.{name}": value for name, value in parts.items()}


def _neighbour_values(scenario: Scenario) -> tuple[str, dict[str, Any]]:
    near = scenario.neighbours
    if near is None:
        return "none", _NEIGHBOUR_DEFAULTS
    values = _NEIGHBOUR_DEFAULTS | {"placement": near.placement, "count": near.count}
    spread = near.separation_m
    if spread is None:
        return "density", values | {"per_hectare": near.per_hectare}
    values["share"] = near.share
    if isinstance(spread, Normal):
        return "normal", values | {"separation_m.mean": spread.mean, "separation_m.sd": spread.sd}
    return "uniform", values | dict(
        zip(("separation_m.0", "separation_m.1"), ends(spread), strict=True)
    )
