"""A user's say on how files are read. Projects store these, so they are part of the format."""

from dataclasses import dataclass, field, replace

from dss_core.errors import InputError, check_said

EVERY_CONFLICT = ""
# What a column may be besides one of the roles: a further find at the same anomaly, or nothing.
FIND, IGNORE = "find", "ignore"
# Or it describes the dig: the item, its depth and place, the day, and whether the hole is clear.
ITEM, DEPTH, EASTING, NORTHING, DATE, CLEARED = OF_A_DIG = (
    "item", "depth", "found_easting", "found_northing", "date", "cleared",
)  # fmt: skip


@dataclass(frozen=True)
class FileChoices:
    """All that is said of one file. A code's meaning never carries over to another."""

    sheet: str | None = None
    columns: dict[str, str] = field(default_factory=dict)  # role: header, or "" for no column
    other_columns: dict[str, str] = field(default_factory=dict)  # header: one of those uses
    meanings: dict[str, dict[str, str]] = field(default_factory=dict)  # role: value: meaning
    other_results: str | None = None  # the meaning of results in free text that have no other
    # Where this file takes back an earlier result, whether the "later" or the "earlier" stands.
    on_conflict: dict[str, str] = field(default_factory=dict)  # by ID, or for EVERY_CONFLICT

    def with_column(self, role: str, header: str) -> "FileChoices":
        if role in (FIND, IGNORE, *OF_A_DIG):
            return replace(self, other_columns=self.other_columns | {header: role})
        if self.columns.get(role) == header:
            return self
        return replace(
            self,
            columns=self.columns | {role: header},
            other_columns={h: use for h, use in self.other_columns.items() if h != header},
            meanings={each: told for each, told in self.meanings.items() if each != role},
        )

    def with_meaning(self, role: str, value: str, meaning: str) -> "FileChoices":
        told = self.meanings.get(role, {}) | {value: meaning}
        return replace(self, meanings=self.meanings | {role: told})


@dataclass(frozen=True)
class Correction:
    """Why a quality objective failed, and what was done about it."""

    cause: str
    action: str

    def __post_init__(self) -> None:
        check_said("The cause", self.cause)
        check_said("The correction", self.action)


@dataclass(frozen=True)
class ReadChoices:
    files: tuple[FileChoices, ...] = ()  # the list first, then each file of results
    toi_score: str | None = None  # "high" or "low": the TOI-like end of the score
    unit: str | None = None  # the survey unit to assess, where the list holds several
    whole_list: bool = False  # the user vouches that no row is missing, and the results are real
    n_anomalies: int | None = None  # on the whole list; those not in the file are undug
    excused_types: dict[str, str] = field(default_factory=dict)  # not in the library, and why
    corrections: dict[str, Correction] = field(default_factory=dict)  # by quality objective
    explained_holes: dict[str, str] = field(default_factory=dict)  # by ID: why it is resolved

    def __post_init__(self) -> None:
        if self.toi_score not in (None, "high", "low"):
            raise InputError(f"The TOI-like end of the score is high or low, not {self.toi_score}.")
        for kind, reason in self.excused_types.items():
            check_said(f"The reason for leaving {kind} out of the library", reason)
        for name, reason in self.explained_holes.items():
            check_said(f"The explanation of the hole at {name}", reason)

    def for_file(self, index: int) -> FileChoices:
        return self.files[index] if index < len(self.files) else FileChoices()

    def with_file(self, index: int, file: FileChoices) -> "ReadChoices":
        count = max(len(self.files), index + 1)
        files = tuple(file if i == index else self.for_file(i) for i in range(count))
        return replace(self, files=files)
