"""What can withhold a stop besides the results, and so may not leave a record in silence."""

from dataclasses import dataclass

import numpy as np

from dss_core.emi.munition_types import is_same_type
from dss_core.stopdig.usability import PlantedSeed


@dataclass(frozen=True)
class Safeguards:
    states_library: bool
    seeds: list[PlantedSeed]
    finds: list[tuple[str, str]]  # each one's anomaly and type
    foreign_finds: list[tuple[str, str]]  # those of them that the library lacks

    def lost_in(self, later: "Safeguards") -> list[str]:
        """Each in words."""
        seeds = {seed.name: seed for seed in later.seeds}
        lost = ["the list's library"] if self.states_library and not later.states_library else []
        for seed in self.seeds:
            if seed.name not in seeds:
                lost.append(f"the seed {seed.name}")
            elif _has_moved(seed, seeds[seed.name]):
                lost.append(f"the place of the seed {seed.name}")
        return lost + [
            f"the {kind} at {name}"
            for name, kind in self.foreign_finds
            if not later.has_find(name, kind)
        ]

    def has_find(self, name: str, kind: str) -> bool:
        return any(at == name and is_same_type(kind, other) for at, other in self.finds)


def _has_moved(before: PlantedSeed, after: PlantedSeed) -> bool:
    was_placed = not np.isnan(before.place_m).any()
    return was_placed and not np.allclose(before.place_m, after.place_m, rtol=0, atol=0.01)
