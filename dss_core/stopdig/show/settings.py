"""How the settings are named. The command's options and the pages' fields come from here."""

from dataclasses import dataclass
from typing import Literal

from dss_core.display.blocks import Listing, Marked
from dss_core.stopdig.settings import StopSettings, ValidationDraw


@dataclass(frozen=True)
class NumberSetting:
    label: str
    help: str
    option: str
    group: Literal["goal", "checklist", "quality"]
    kind: type[int] | type[float] = int


# Each plain number in StopSettings. The confidence and the goal have controls of their own.
NUMBERS = {
    "cost_per_dig": NumberSetting(
        "Cost of a dig",
        "In your currency; a placeholder at first.",
        "--cost-per-dig",
        "goal",
        float,
    ),
    "clean_digs": NumberSetting(
        "Clean digs", "Past the last TOI. Empty holes do not count.", "--clean-digs", "checklist"
    ),
    "validation_digs": NumberSetting(
        "Validation digs", "The size of the random sample.", "--validation-digs", "checklist"
    ),
    "analyst_stop_rank": NumberSetting(
        "Analyst's stop rank", "Needed if the list marks no “dig”.", "--stop-rank", "checklist"
    ),
    "max_offset_m": NumberSetting(
        "Greatest offset (m)", "Of a source from the sensor.", "--max-offset", "quality", float
    ),
    "min_coherence": NumberSetting(
        "Least fit coherence", "From 0 to 1.", "--min-coherence", "quality", float
    ),
    "max_drift": NumberSetting(
        "Greatest drift", "Of the background, over its noise.", "--max-drift", "quality", float
    ),
    "seed_radius_m": NumberSetting(
        "Seed to its flag (m)", "Further is undetected.", "--seed-radius", "quality", float
    ),
    "seed_position_m": NumberSetting(
        "Seed to its source (m)", "Across, as fitted.", "--seed-position", "quality", float
    ),
    "seed_depth_m": NumberSetting(
        "Seed's depth error (m)", "As fitted.", "--seed-depth", "quality", float
    ),
}
LABELS = {
    "confidence": "Confidence",
    "goal": "Goal",
    **{name: setting.label for name, setting in NUMBERS.items()},
    "validation": "Validation sample",
}


def listing(chosen: StopSettings) -> Listing:
    usual = StopSettings()
    rows: list[list[str | Marked]] = []
    for name, label in LABELS.items():
        value, default = getattr(chosen, name), getattr(usual, name)
        used: str | Marked = as_text(value)
        if value != default and name != "validation":
            used = Marked(f"{used} (changed)", "caution")
        rows.append([label, used, as_text(default)])
    return Listing("Settings", ["Setting", "Used", "Default"], rows)


def as_text(value: object) -> str:
    if isinstance(value, ValidationDraw):
        return f"key “{value.seed}”, {value.size:,} from after rank {value.after_rank:,}"
    if value is None:
        return "none"
    return f"{value:,g}" if isinstance(value, float) else str(value)
