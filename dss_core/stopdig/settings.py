"""The choices that an assessment depends on."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from dss_core.errors import InputError, check_confidence
from dss_core.stopdig.goals import NONE_LEFT, Goal

CONFIDENCE = 0.95
COST_PER_DIG = 125  # a placeholder, in any currency
VALIDATION_DIGS = 200


@dataclass(frozen=True)
class ValidationDraw:
    """A random sample of `size` anomalies ranked after `after_rank`, fixed by `seed`.

    The regulator chooses the seed, which is any word or number.
    """

    seed: str
    after_rank: int
    size: int = VALIDATION_DIGS

    def __post_init__(self) -> None:
        if not self.seed.strip():
            raise InputError("The validation key is empty; give any word or number.", field="seed")
        if self.size < 1 or self.after_rank < 0:
            raise InputError("A validation sample needs a size above 0, and a rank of 0 or more.")

    def as_first_drawn(self, earlier: Iterable["ValidationDraw"]) -> "ValidationDraw":
        """A seed keeps the rank that it was first drawn after, though digging has moved on."""
        for draw in earlier:
            if draw.seed.strip() == self.seed.strip():
                return replace(self, after_rank=draw.after_rank)
        return self


@dataclass(frozen=True)
class StopSettings:
    """What a verdict must meet. The checklist's numbers are project settings, not regulation."""

    confidence: float = CONFIDENCE
    goal: Goal = NONE_LEFT
    cost_per_dig: float = COST_PER_DIG
    clean_digs: int = 200  # checklist: clean digs past the last TOI
    validation_digs: int = VALIDATION_DIGS  # checklist: clean random digs
    analyst_stop_rank: int | None = None  # by default, the last rank that the list marks "dig"
    validation: ValidationDraw | None = None

    def __post_init__(self) -> None:
        check_confidence(self.confidence)
        for name in ("cost_per_dig", "clean_digs", "validation_digs", "analyst_stop_rank"):
            value = getattr(self, name)
            if value is not None and not 0 <= value <= 1e9:
                label = name.replace("_", " ").capitalize()
                raise InputError(f"{label} is {value}; give a number from 0 to 1e9.", field=name)
