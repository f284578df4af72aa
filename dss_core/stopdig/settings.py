"""The choices that an assessment depends on."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from dss_core.errors import InputError, check_confidence, check_range
from dss_core.stopdig.goals import NONE_LEFT, Goal

CONFIDENCE = 0.95
COST_PER_DIG = 125  # a placeholder, in any currency
VALIDATION_DIGS = 200
FARTHEST_SEED_M = 1  # an anomaly further than this from a planted seed is never taken for it
_GREATEST_LIMITS = {
    "max_offset_m": 2,
    "min_coherence": 1,
    "max_drift": 1000,
    "seed_radius_m": FARTHEST_SEED_M,
    "seed_position_m": 2,
    "seed_depth_m": 2,
}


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
    # The quality objectives' limits.
    max_offset_m: float = 0.4  # of a source from the sensor's centre
    min_coherence: float = 0.8  # of a fit
    max_drift: float = 2  # of the background, over its noise
    seed_radius_m: float = 0.5  # within which an anomaly detects a planted seed
    seed_position_m: float = 0.25  # between a seed and its fitted source, across
    seed_depth_m: float = 0.15  # and in depth

    def __post_init__(self) -> None:
        check_confidence(self.confidence)
        for name in ("cost_per_dig", "clean_digs", "validation_digs", "analyst_stop_rank"):
            value = getattr(self, name)
            if value is not None and not 0 <= value <= 1e9:
                label = name.replace("_", " ").capitalize()
                raise InputError(f"{label} is {value}; give a number from 0 to 1e9.", field=name)
        for name, most in _GREATEST_LIMITS.items():
            check_range(name, getattr(self, name), 0, most)
