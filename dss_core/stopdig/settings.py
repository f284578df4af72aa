"""The choices that an assessment depends on."""

from dataclasses import dataclass

from dss_core.errors import InputError, check_confidence
from dss_core.stopdig.goals import NONE_LEFT, Goal
from dss_core.stopdig.sampling import ValidationDraw

COST_PER_DIG = 125  # a placeholder, in any currency


@dataclass(frozen=True)
class StopSettings:
    confidence: float = 0.95
    goal: Goal = NONE_LEFT
    cost_per_dig: float = COST_PER_DIG
    clean_digs: int = 200  # checklist: clean digs past the last TOI
    validation_digs: int = 200  # checklist: clean random digs
    analyst_stop_rank: int | None = None  # by default, the list's last "dig", or else its front
    validation: ValidationDraw | None = None

    def __post_init__(self) -> None:
        check_confidence(self.confidence)
        for name in ("cost_per_dig", "clean_digs", "validation_digs", "analyst_stop_rank"):
            value = getattr(self, name)
            if value is not None and not 0 <= value <= 1e9:
                label = name.replace("_", " ").capitalize()
                raise InputError(f"{label} is {value}; give a number from 0 to 1e9.", field=name)
