"""What a site must achieve before digging stops."""

from dataclasses import dataclass
from math import floor

from dss_core.errors import InputError


@dataclass(frozen=True)
class Goal:
    """No TOI left (the default), at most `max_left`, or a share `min_recovered` of all TOI."""

    max_left: int = 0
    min_recovered: float | None = None

    def __post_init__(self) -> None:
        if not (0 <= self.max_left <= 10**6 and self.max_left == int(self.max_left)):
            raise InputError(
                f"TOI left is {self.max_left}; give a whole number, zero or more.", field="max_left"
            )
        if self.min_recovered is not None and not 0.5 <= self.min_recovered <= 1:
            raise InputError(
                f"The share recovered is {self.min_recovered:g} ({self.min_recovered * 100:g}%); "
                "it must lie from 0.5 (50%) to 1 (100%).",
                field="min_recovered",
            )
        if self.min_recovered is not None and self.max_left:
            raise InputError("Give a number of TOI left or a share recovered, not both.")

    def most_left(self, n_found: int) -> int:
        """The most TOI that may stay in the ground, given the number recovered."""
        if self.min_recovered is None:
            return int(self.max_left)
        return floor(n_found * (1 - self.min_recovered) / self.min_recovered + 1e-9)

    def __str__(self) -> str:
        if self.min_recovered is not None:
            return f"at least {self.min_recovered * 100:g}% of the TOI are recovered"
        if self.max_left:
            return f"at most {self.max_left} TOI {'is' if self.max_left == 1 else 'are'} left"
        return "no TOI is left"


NONE_LEFT = Goal()
