"""A project's survey units: reading their revisions back, and what changed between them."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from dss_core.errors import InputError
from dss_core.projects import store
from dss_core.projects.history import Entry, Project, Revision, Settings, Withdrawal
from dss_core.runtime import uploads
from dss_core.runtime.cache import cached
from dss_core.runtime.uploads import Upload
from dss_core.stopdig import uploaded
from dss_core.stopdig.changes import Changes, Stage, changes, seeds_failed_earlier
from dss_core.stopdig.claim import Claim
from dss_core.stopdig.entry import read_as_chosen
from dss_core.stopdig.formats.dig_file import DigFile
from dss_core.stopdig.settings import StopSettings
from dss_core.stopdig.uploaded import ListSpec, StopRequest
from dss_core.tables.reading import Source

Reader = Callable[[Revision], DigFile]


def spec_of(project: Project, revision: Revision) -> ListSpec:
    """The revision as uploads, each with its working copy."""
    _restore(project, revision.uploads)
    return _spec(revision)


def _restore(project: Project, wanted: Iterable[Upload]) -> None:
    """A working copy that is missing or damaged is made again."""
    for upload in wanted:
        if not upload.exists():
            uploads.store(upload.name, io.BytesIO(store.content(project, upload.sha256)))


def _spec(revision: Revision) -> ListSpec:
    return ListSpec(
        files=revision.files,
        choices=revision.choices,
        synthetic=revision.synthetic,
        register=revision.register,
        ranking=revision.ranking,
    )


def cached_reader(project: Project) -> Reader:
    return lambda revision: uploaded.dig_file(spec_of(project, revision))


def fresh_reader(content: Callable[[str], bytes]) -> Reader:
    """Reads from bytes that `content` has checked against their SHA-256, past every cache."""

    def source(upload: Upload) -> Source:
        return Source(upload.name, content(upload.sha256))

    def read(revision: Revision) -> DigFile:
        register = source(revision.register) if revision.register else None
        return read_as_chosen([*map(source, revision.files)], revision.choices, register)

    return read


def stages(project: Project, unit: str, read: Reader) -> Iterator[Stage]:
    """The unit's list and the project's stop rank, each time that either changed."""
    digs, settings = None, StopSettings()
    for entry in project.entries:
        if isinstance(entry.event, Settings):
            settings = entry.event.applied_to(settings)
        elif isinstance(entry.event, Revision) and entry.event.unit == unit:
            with suppress(InputError):  # the unit's revisions show one that cannot be read
                digs = read(entry.event).digs
        else:
            continue
        if digs is not None:
            yield Stage(digs, settings.analyst_stop_rank)


def with_history(project: Project, revision: Revision, read: Reader) -> DigFile:
    """The revision as read, with any seeds that failed earlier in this history."""
    file = read(revision)
    if not file.digs.seed.any():
        return file
    earlier = list(stages(project, revision.unit, read))
    return file.with_failed_seeds(seeds_failed_earlier(earlier, file.digs))


def request_for(project: Project, revision: Revision) -> StopRequest:
    """With the project's settings and the regulator's draw."""
    spec = spec_of(project, revision)
    with suppress(InputError):  # whoever assesses it will be told why it cannot be read
        failed = with_history(project, revision, cached_reader(project)).digs.seeds_failed_before
        spec = replace(spec, seeds_failed_before=failed)
    return StopRequest(spec, project.settings_for(revision.unit))


@dataclass(frozen=True)
class Step:
    """A revision, assessed with today's settings. Without a claim, `problem` says why."""

    entry: Entry
    claim: Claim | None
    problem: str | None = None
    # Since each revision that it replaced, by number. None where they cannot be compared.
    changes: dict[int, Changes | None] = field(default_factory=dict)
    note: str = ""
    withdrawal: tuple[Entry, Withdrawal] | None = None
    builds_on_withdrawn: bool = False

    @property
    def needs_explaining(self) -> bool:
        return any(change and change.needs_explaining for change in self.changes.values())


def latest_step(project: Project, unit: str) -> Step:
    entry, revision = project.latest(unit)
    return _step(entry, request_for(project, revision))


def unit_history(project: Project, unit: str) -> list[Step]:
    lineage, settings = project.lineage(unit), project.settings_for(unit)
    revisions = project.revisions(unit)
    _restore(project, {upload for _, revision in revisions for upload in revision.uploads})
    specs = {entry.id: _spec(revision) for entry, revision in revisions}
    return [
        replace(
            _step(entry, StopRequest(specs[entry.id], settings)),
            changes={
                lineage.number(parent): changes_between(specs[parent], specs[entry.id])
                for parent in lineage.parents[entry.id]
            },
            note=revision.note,
            withdrawal=project.withdrawal(entry.id),
            builds_on_withdrawn=not lineage.withdrawn.isdisjoint(lineage.parents[entry.id]),
        )
        for entry, revision in revisions
    ]


def changes_between(before: ListSpec, after: ListSpec) -> Changes | None:
    """None if either cannot be read."""
    with suppress(InputError):
        return _changes(before, after)
    return None


@cached
def _changes(before: ListSpec, after: ListSpec) -> Changes:
    old, new = uploaded.dig_file(before), uploaded.dig_file(after)
    reasons, gained = {}, tuple[str, ...]()
    if (was := old.predicted) and (now := new.predicted):
        reasons = {at: why for at, why in now.overrides.items() if why != was.overrides.get(at)}
        gained = tuple(name for name in now.library if name not in was.library)
    old_seeds = {seed.name for seed in old.seeds}
    return replace(
        changes(old.digs, new.digs, reasons),
        library_gained=gained,
        seeds_gained=tuple(seed.name for seed in new.seeds if seed.name not in old_seeds),
        lost_safeguards=tuple(old.safeguards.lost_in(new.safeguards)),
    )


def _step(entry: Entry, request: StopRequest) -> Step:
    try:
        return Step(entry, uploaded.claim(request.spec, request.settings))
    except InputError as error:  # an earlier version read what this one refuses to guess at
        return Step(entry, claim=None, problem=str(error))
