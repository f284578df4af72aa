"""The record of a ranking, as JSON: all that is needed to reopen it, and to repeat it.

Projects store these files, so the types in them are part of the format.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from dss_core.emi.library import MeasuredItem
from dss_core.emi.sensors import Sensor
from dss_core.errors import InputError
from dss_core.runtime.uploads import Upload
from dss_core.stopdig.ids import id_key
from dss_core.survey.decisions import NOTHING_DECIDED, Decisions
from dss_core.survey.ranked_list import RankingOptions
from dss_core.survey.repairs import Repair
from dss_core.survey.repeating import Comparison, Head, compare
from dss_core.tables.reading import Source

FORMAT = 2


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What a ranking is made from. None leaves a thing to the file."""

    soundings: Upload  # its name and SHA-256
    sensor: str | Sensor | None = None
    height_m: float | None = None
    to_built_in: float | None = None
    repairs: tuple[Repair, ...] = ()
    items: tuple[str, ...] = ()
    own_items: tuple[MeasuredItem, ...] = ()
    options: RankingOptions = field(default_factory=RankingOptions)
    decisions: Decisions = NOTHING_DECIDED

    def check_soundings(self, path: Path, hint: str = "") -> None:
        if Upload.of(path).sha256 != self.soundings.sha256:
            raise InputError(f"{other_soundings(path.name, self.soundings)}{hint}")


def other_soundings(name: str, wanted: Upload) -> InputError:
    return InputError(
        f"{name} is not the file that was ranked. That was {wanted.name}, with the SHA-256 "
        f"{wanted.sha256}."
    )


@dataclass(frozen=True, kw_only=True)
class RankingRecord:
    format: int = FORMAT
    version: str  # of uxo-dss
    recipe: Recipe
    setup: str  # the sensor, its height and the backgrounds, as they were used
    library: tuple[MeasuredItem, ...]  # as looked for, in the survey's units; additions last
    order_sha256: str  # of the ranked IDs
    head: Head | None = None  # to compare another run with; format 1 has none

    def compared_with(self, kept: "RankingRecord") -> Comparison | None:
        """None if that one was made from anything else."""
        if self.recipe != kept.recipe:
            return None
        return compare(self.head, kept.head, is_exact=self.order_sha256 == kept.order_sha256)

    def as_json(self) -> bytes:
        return msgspec.json.encode(self)


def order_hash(ranked_ids: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(map(id_key, ranked_ids)).encode()).hexdigest()


class _Header(msgspec.Struct):
    format: int


def read_record(source: Source) -> RankingRecord:
    try:
        text = source.text()
        if (found := msgspec.json.decode(text, type=_Header).format) > FORMAT:
            raise InputError(
                f"{source.name} has format {found}, and this version reads up to format {FORMAT}. "
                "Upgrade uxo-dss."
            )
        return msgspec.json.decode(text, type=RankingRecord)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{source.name} is not the record of a ranking: {error}.") from error
