"""The data usability record: quality objectives, planted seeds, finds and overrides."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dss_core.display.blocks import Listing, Marked
from dss_core.display.phrases import count, sentence
from dss_core.emi.munition_types import is_same_type
from dss_core.errors import name_some
from dss_core.stopdig.assessment import Assessment
from dss_core.stopdig.checklist import undetected_seeds
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.formats.dig_file import DigFile
from dss_core.stopdig.show import controls
from dss_core.stopdig.usability import Objective, PlantedSeed, objectives

# Each objective, and its limit.
OBJECTIVES = {
    "offset": ("Each anomaly left in the ground lay near the sensor's centre", "{:g} m at most"),
    "coherence": ("Each anomaly left in the ground is well fitted", "coherence {:g} at least"),
    "drift": ("The background is steady", "{:g} times its noise at most"),
    "seeds_detected": ("Every planted seed is detected", "a flag within {:g} m"),
    "seed_position": ("Each seed's position is fitted well", "{:g} m at most"),
    "seed_depth": ("Each seed's depth is fitted well", "{:g} m at most"),
    "seed_rank": ("Every seed is marked to be dug", "rank {:,.0f} at most"),
    "library": ("Every munition type found is in the library", "all"),
}
_MOST_ROWS = 300
_NO_TYPE = "not stated"


@dataclass(frozen=True)
class Usability:
    file: DigFile
    digs: DigList
    result: Assessment

    @cached_property
    def objectives(self) -> list[Objective]:
        file, result = self.file, self.result
        return objectives(
            self.digs, result.settings, result.checklist, predicted=file.predicted, seeds=file.seeds
        )

    @property
    def failed(self) -> list[str]:
        return [each.name for each in self.objectives if each.failures]

    @property
    def uncorrected(self) -> list[str]:
        """The failures that have no cause and correction yet."""
        return [name for name in self.failed if name not in self.file.layout.choices.corrections]

    def blocks(self) -> list[Listing | None]:
        """Empty for a list that says nothing of its quality."""
        of_the_ground = [self._holes(), controls.listing(self.digs, self.result.claim.controls)]
        if not self.objectives:
            return [*filter(None, of_the_ground)]
        return [
            self._basis(),
            *of_the_ground,
            self._objectives(),
            self._failures(),
            self._seeds(),
            self._finds_by_type(),
            self._overrides(),
        ]

    def seed_rows(self) -> list[dict[str, Any]]:
        undetected, predicted = (
            undetected_seeds(self.digs, self.result.settings),
            self.file.predicted,
        )

        def row(seed: PlantedSeed) -> dict[str, Any]:
            at, (across_m, deeper_m) = seed.entry, seed.errors_m(predicted)
            return {
                "seed": seed.name,
                "type": seed.kind,
                "owner": seed.owner,
                "detected": seed.name not in undetected,
                "target_id": None if at is None else self.digs.ids[at],
                "flag_offset_m": np.nan if at is None else self.digs.seed_distances_m[seed.name],
                "source_offset_m": across_m,
                "depth_error_m": deeper_m,
                "predicted_type": predicted.best_match[at] if predicted and at is not None else "",
                "rank": self._rank(at),
            }

        return [*map(row, self.file.seeds)]

    def find_rows(self) -> list[dict[str, Any]]:
        predicted, is_found = self.file.predicted, self.digs.toi
        return [
            {
                "target_id": self.digs.ids[find.entry],
                "rank": self._rank(find.entry),
                "item": find.item,
                "type": find.kind,
                "is_seed": bool(self.digs.seed[find.entry]),
                "in_library": not find.is_foreign,
                "predicted_type": predicted.best_match[find.entry] if predicted else "",
                "depth_m": find.depth_m,
                "predicted_depth_m": float(predicted.depth_m[find.entry]) if predicted else np.nan,
            }
            for find in self.file.finds
            if is_found[find.entry]
        ]

    def hole_rows(self) -> list[dict[str, Any]]:
        """Each hole that does not explain its sounding, with the analyst's reason if it has one."""
        unexplained = {name: (why, None) for name, why in self.digs.unresolved.items()}
        return [
            {"target_id": name, "why": why, "explanation": reason}
            for name, (why, reason) in {**unexplained, **self.file.explained_holes}.items()
        ]

    def _holes(self) -> Listing | None:
        rows: list[list[str | Marked]] = [
            [
                row["target_id"],
                sentence(row["why"]),
                row["explanation"] or Marked("Dig it again", "bad"),
            ]
            for row in self.hole_rows()
        ]
        header = ["Anomaly", "What is wrong", "The analyst's explanation"]
        return _limited("Holes that do not explain their soundings", header, rows)

    def _rank(self, entry: int | None) -> int | None:
        return int(self.digs.rank[entry]) or None if entry is not None else None

    def _basis(self) -> Listing | None:
        if (predicted := self.file.predicted) is None:
            return None
        excused = self.file.layout.choices.excused_types
        rows = [
            ["Sensor", predicted.sensor or "not stated"],
            ["Library", name_some(predicted.library, 100)],
            ["Self-checks", predicted.self_checks or "none were recorded"],
            ["Depth covered", self.digs.synthetic_basis or "none is claimed: no synthetic seeds"],
            *([f"Left out of the library: {kind}", why] for kind, why in excused.items()),
        ]
        return Listing("What the ranking rests on", ["Part", "As ranked"], rows, wide=True)

    def _objectives(self) -> Listing:
        def outcome(each: Objective) -> str:
            failing = (
                f"{len(each.failures):,} of {each.n_checked:,} fail: {name_some(each.failures)}."
            )
            if each.name == "library":
                failing = f"It lacks {name_some(each.failures)}."
            text = failing if each.failures else f"All {each.n_checked:,} pass."
            if each.name == "drift":
                return f"{each.worst:.3g} times its noise."
            return text if each.worst is None else f"{text} The worst is {each.worst:.3g}."

        rows: list[list[str | Marked]] = [
            [
                Marked("Fail", "bad") if each.failures else Marked("Pass", "good"),
                OBJECTIVES[each.name][0],
                OBJECTIVES[each.name][1].format(each.limit),
                outcome(each),
            ]
            for each in self.objectives
        ]
        header = ["Result", "Objective", "Limit", "Measured"]
        caption = "The limits are project settings, not regulation."
        return Listing("Quality objectives", header, rows, caption, wide=True)

    def _failures(self) -> Listing | None:
        said, missing = self.file.layout.choices.corrections, Marked("Not given", "bad")
        rows: list[list[str | Marked]] = [
            [OBJECTIVES[name][0], said[name].cause, said[name].action]
            if name in said
            else [OBJECTIVES[name][0], missing, missing]
            for name in self.failed
        ]
        header = ["Objective that fails", "Cause", "Correction"]
        return Listing("Failures", header, rows, wide=True) if rows else None

    def _seeds(self) -> Listing | None:
        rows: list[list[str | Marked]] = [
            [
                row["seed"],
                row["type"],
                row["owner"],
                Marked("Yes", "good") if row["detected"] else Marked("No", "bad"),
                row["target_id"] or "",
                *(
                    _metres(row[key])
                    for key in ("flag_offset_m", "source_offset_m", "depth_error_m")
                ),
                row["predicted_type"],
                f"{row['rank']:,}" if row["rank"] else "",
            ]
            for row in sorted(self.seed_rows(), key=lambda row: row["detected"])
        ]
        header = [
            *("Seed", "Type", "Whose", "Detected", "Anomaly"),
            *("To flag (m)", "To source (m)", "Too deep by (m)", "Predicted", "Rank"),
        ]
        return _limited("Planted seeds", header, rows)

    def _finds_by_type(self) -> Listing | None:
        by_type: dict[str, list[dict[str, Any]]] = {}
        for row in self.find_rows():
            kind = (row["type"] or _NO_TYPE) + " (seed)" * row["is_seed"]
            by_type.setdefault(kind, []).append(row)
        header = [
            *("Type", "Found", "Predicted as", "Last rank"),
            *("Deepest (m)", "Mean depth error (m)", "In the library"),
        ]
        rows = [[kind, *_of_one_type(finds)] for kind, finds in sorted(by_type.items())]
        caption = "Recovered, against this ranking. One that was made after a find has hindsight."
        return _limited("Finds by type", header, rows, caption)

    def _overrides(self) -> Listing | None:
        overrides = self.file.predicted.overrides if self.file.predicted else {}
        rows: list[list[str | Marked]] = [[name, sentence(why)] for name, why in overrides.items()]
        return _limited("The analyst's overrides", ["Anomaly", "What, and why"], rows)


def _of_one_type(finds: list[dict[str, Any]]) -> list[str | Marked]:
    kind, predicted = finds[0]["type"], Counter(row["predicted_type"] for row in finds)
    told = [f"{name} ({n:,})" for name, n in predicted.most_common() if name]
    if kind and told:
        n_right = sum(n for name, n in predicted.items() if name and is_same_type(name, kind))
        told[-1] += f"; {n_right:,} right"
    depths_m = np.array([(row["depth_m"], row["predicted_depth_m"]) for row in finds])
    errors_m = np.abs(np.diff(depths_m))
    errors_m = errors_m[~np.isnan(errors_m)]
    in_library: str | Marked = "" if not kind or finds[0]["is_seed"] else "Yes"
    return [
        f"{len(finds):,}",
        ", ".join(told),
        f"{max(row['rank'] or 0 for row in finds):,}",
        _metres(np.fmax.reduce(depths_m[:, 0])),
        _metres(errors_m.mean()) if len(errors_m) else "",
        in_library if all(row["in_library"] for row in finds) else Marked("No", "bad"),
    ]


def _metres(value: float) -> str:
    return "" if np.isnan(value) else f"{value:.2f}"


def _limited(
    title: str, header: list[str], rows: list[list[str | Marked]], caption: str = ""
) -> Listing | None:
    if len(rows) > _MOST_ROWS:
        caption = f"{caption} The first {_MOST_ROWS} of {count(len(rows), 'row')}.".strip()
    return Listing(title, header, rows[:_MOST_ROWS], caption, wide=True) if rows else None
