"""A project is its history: a list of entries that only grows.

These records are stored as JSON. Changing one, or a type inside one, needs a new format.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeVar

import msgspec

from dss_core.errors import InputError
from dss_core.forecast.scenario import Scenario
from dss_core.projects.lineage import Lineage
from dss_core.runtime.uploads import Upload
from dss_core.stopdig.claim import Claim
from dss_core.stopdig.formats.choices import ReadChoices
from dss_core.stopdig.settings import StopSettings, ValidationDraw
from dss_core.survey.ddd import SiteMetrics

Role = Literal["manager", "analyst", "regulator"]


class Event(msgspec.Struct, frozen=True, tag_field="kind", tag=str.lower):
    pass


class Settings(Event, frozen=True):
    """Only the `changed` ones take effect, so that two people's changes to others both hold."""

    settings: StopSettings
    changed: tuple[str, ...] | None = None  # None is all of them

    def applied_to(self, before: StopSettings) -> StopSettings:
        if self.changed is None:
            return self.settings
        return replace(before, **{name: getattr(self.settings, name) for name in self.changed})


class Renamed(Event, frozen=True):
    name: str


class Archived(Event, frozen=True):
    is_archived: bool  # False brings the project back


class SavedScenario(Event, frozen=True):
    name: str
    scenario: Scenario


class SavedDifficulty(Event, frozen=True):
    name: str
    sites: tuple[SiteMetrics, ...]
    synthetic: bool = False


class Revision(Event, frozen=True):
    """A survey unit's dig list. `choices` spells out every column and meaning that was used."""

    unit: str
    files: tuple[Upload, ...]
    choices: ReadChoices
    synthetic: bool = False
    parents: tuple[str, ...] | None = None  # those that it replaces; None before format 3
    note: str = ""  # how it came about, if not by a plain save
    register: Upload | None = None  # of the planted seeds
    ranking: Upload | None = None  # the record from which the list can be ranked again

    @property
    def uploads(self) -> tuple[Upload, ...]:
        return (*self.files, *filter(None, [self.register, self.ranking]))

    def holds_the_same(self, other: "Revision") -> bool:
        return (self.uploads, self.choices) == (other.uploads, other.choices)


class Withdrawal(Event, frozen=True):
    """The revision was a mistake. It stays in the history, but no longer counts."""

    revision_id: str
    text: str


class Submission(Event, frozen=True):
    """A claim, frozen with all that is needed to compute it again."""

    revision_id: str
    revision: Revision
    settings: StopSettings
    version: str
    claim: Claim
    seen_revisions: tuple[str, ...] = ()  # any other is later, whichever copy it was saved on
    format_1_result: dict[str, Any] | None = None  # all that format 1 froze; kept, but never shown


class Comment(Event, frozen=True):
    submission_id: str
    text: str


class Seed(Event, frozen=True):
    submission_id: str
    draw: ValidationDraw


class Decision(Event, frozen=True):
    submission_id: str
    outcome: Literal["accepted", "returned"]
    text: str


AnyEvent = (
    Settings
    | Renamed
    | Archived
    | SavedScenario
    | SavedDifficulty
    | Revision
    | Withdrawal
    | Submission
    | Comment
    | Seed
    | Decision
)
E = TypeVar("E", bound=Event)


class Entry(msgspec.Struct, frozen=True):
    id: str
    step: int  # one more than any entry that its author could see, so clocks need not agree
    at: str  # UTC
    author: str
    signed_in: bool
    event: AnyEvent
    imported_by: str | None = None  # if it came in a file, whose word it is that this happened

    @property
    def attribution(self) -> str:
        if self.imported_by is not None:
            return f"{self.author} (from a file imported by {self.imported_by})"
        return self.author + " (name as typed)" * (not self.signed_in)


def in_order(entries: Iterable[Entry]) -> list[Entry]:
    """The same on every copy that holds these entries."""
    return sorted(entries, key=lambda entry: (entry.step, entry.at, entry.id))


def files_of(event: Event) -> tuple[Upload, ...]:
    if isinstance(event, Submission):
        return event.revision.uploads
    return event.uploads if isinstance(event, Revision) else ()


@dataclass(frozen=True)
class Project:
    id: str
    name: str
    entries: list[Entry]
    role: Role | None = None  # of whoever opened it; None where there are no accounts
    unsaved_files: dict[str, bytes] = field(default_factory=dict)  # of the example, by SHA-256

    def of(self, kind: type[E]) -> list[tuple[Entry, E]]:
        return [*self._by_kind.get(kind, ())]

    @cached_property
    def _by_kind(self) -> dict[type, list[tuple[Entry, Any]]]:
        found: dict[type, list[tuple[Entry, Any]]] = {}
        for entry in self.entries:
            found.setdefault(type(entry.event), []).append((entry, entry.event))
        return found

    def find(self, kind: type[E], entry_id: str) -> tuple[Entry, E]:
        for entry, event in self.of(kind):
            if entry.id == entry_id:
                return entry, event
        raise InputError(f"{self.name} has no such {kind.__name__.lower()}.")

    @property
    def all_settings(self) -> list[StopSettings]:
        """In order, from the defaults to those in force."""
        found = [StopSettings()]
        for _, event in self.of(Settings):
            found.append(event.applied_to(found[-1]))
        return found

    @property
    def is_archived(self) -> bool:
        return any(event.is_archived for _, event in self.of(Archived)[-1:])

    @property
    def settings(self) -> StopSettings:
        return self.all_settings[-1]

    @property
    def hashes(self) -> list[str]:
        """The SHA-256 of each stored file."""
        return sorted({upload.sha256 for each in self.entries for upload in files_of(each.event)})

    @property
    def units(self) -> list[str]:
        return sorted({event.unit for _, event in self.of(Revision)})

    def revisions(self, unit: str) -> list[tuple[Entry, Revision]]:
        return [pair for pair in self.of(Revision) if pair[1].unit == unit]

    def lineage(self, unit: str) -> Lineage:
        """A revision that names no parents follows the last of its kind that its author saw."""
        parents, unnamed = {}, list[Entry]()
        for entry, revision in self.revisions(unit):
            if revision.parents is None:
                seen = [each for each in unnamed if each.step < entry.step]
                parents[entry.id] = tuple(each.id for each in seen if each.step == seen[-1].step)
                unnamed.append(entry)
            else:
                parents[entry.id] = revision.parents
        return Lineage(parents, frozenset(event.revision_id for _, event in self.of(Withdrawal)))

    def latest(self, unit: str) -> tuple[Entry, Revision]:
        """The revision that stands, or the last of those that are in conflict."""
        if not (heads := self.lineage(unit).heads):
            raise InputError(f"{self.name} has no survey unit '{unit}'.")
        return self.find(Revision, heads[-1])

    def withdrawal(self, revision_id: str) -> tuple[Entry, Withdrawal] | None:
        return next((p for p in self.of(Withdrawal) if p[1].revision_id == revision_id), None)

    def submissions(self, unit: str) -> list[tuple[Entry, Submission]]:
        return [pair for pair in self.of(Submission) if pair[1].revision.unit == unit]

    def replies(self, submission_id: str) -> list[Entry]:
        return [
            entry
            for entry in self.entries
            if getattr(entry.event, "submission_id", None) == submission_id
        ]

    def decisions(self, submission_id: str) -> list[tuple[Entry, Decision]]:
        """There are several only where copies of the project have been merged."""
        return [pair for pair in self.of(Decision) if pair[1].submission_id == submission_id]

    def draws(self, unit: str) -> list[ValidationDraw]:
        """From the regulators' seeds for a unit. No other seed counts in a review."""
        own = {entry.id for entry, _ in self.submissions(unit)}
        return [seed.draw for _, seed in self.of(Seed) if seed.submission_id in own]

    def settings_for(self, unit: str) -> StopSettings:
        """With the unit's latest draw."""
        return replace(self.settings, validation=next(reversed(self.draws(unit)), None))
