"""A project's survey units: saving their revisions, and reading them back."""

import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

from dss_core.errors import InputError
from dss_core.projects import rules, store
from dss_core.projects.accounts import Actor
from dss_core.projects.history import Entry, Project, Revision, Settings
from dss_core.runtime import uploads
from dss_core.runtime.cache import cached
from dss_core.stopdig import uploaded
from dss_core.stopdig.changes import Changes, Stage, changes, seeds_failed_earlier
from dss_core.stopdig.claim import Claim
from dss_core.stopdig.entry import read_as_chosen
from dss_core.stopdig.formats.dig_file import DigFile
from dss_core.stopdig.formats.example import example_dig_list
from dss_core.stopdig.uploaded import ListSpec, StopRequest
from dss_core.tables.reading import Source

Reader = Callable[[Revision], DigFile]


def revision_of(unit: str, spec: ListSpec) -> tuple[Revision, dict[str, bytes]]:
    """A revision, and its files' bytes by SHA-256. A list with an open question is refused."""
    file = uploaded.dig_file(spec)
    if file.questions:
        raise InputError(f"Answer this before saving: {file.questions[0].text}")
    example = example_dig_list()
    files = spec.files or (uploads.store(example.name, io.BytesIO(example.content)),)
    revision = Revision(
        unit=rules.checked_text("The survey unit's name", unit),
        files=files,
        choices=file.layout.spelled_out(),
        synthetic=spec.is_synthetic,
    )
    return revision, {upload.sha256: upload.source().content for upload in files}


def save_revision(actor: Actor, project_id: str, unit: str, spec: ListSpec) -> Entry:
    """A name that differs from a unit's only in case or spacing means that unit."""
    project = store.open_project(actor, project_id)
    name = next((each for each in project.units if rules.is_same_name(each, unit)), unit)
    revision, contents = revision_of(name, spec)
    is_repeat = name in project.units and project.latest(name)[1] == revision
    if is_repeat and rules.may_add(project, Revision):
        raise InputError("This is already the unit's latest revision.")
    return store.append(actor, project_id, revision, contents)


def extends(spec: ListSpec, revision: Revision) -> bool:
    """Whether this is the revision with further results that have not been saved."""
    n_saved = len(revision.files)
    return len(spec.files) > n_saved and spec.files[:n_saved] == revision.files


def spec_of(project: Project, revision: Revision) -> ListSpec:
    """The revision as uploads. A working copy that is missing or damaged is made again."""
    for upload in revision.files:
        if not upload.exists():
            uploads.store(upload.name, io.BytesIO(store.content(project, upload.sha256)))
    return ListSpec(revision.files, revision.choices, revision.synthetic)


def cached_reader(project: Project) -> Reader:
    return lambda revision: uploaded.dig_file(spec_of(project, revision))


def fresh_reader(content: Callable[[str], bytes]) -> Reader:
    """Reads from bytes that `content` has checked against their SHA-256, past every cache."""

    def read(revision: Revision) -> DigFile:
        sources = [Source(upload.name, content(upload.sha256)) for upload in revision.files]
        return read_as_chosen(sources, revision.choices)

    return read


def stages(project: Project, unit: str, read: Reader) -> Iterator[Stage]:
    """The unit's list and the project's stop rank, each time that either changed."""
    digs, stop_rank = None, None
    for entry in project.entries:
        if isinstance(entry.event, Settings):
            stop_rank = entry.event.settings.analyst_stop_rank
        elif isinstance(entry.event, Revision) and entry.event.unit == unit:
            with suppress(InputError):  # the unit's revisions show one that cannot be read
                digs = read(entry.event).digs
        else:
            continue
        if digs is not None:
            yield Stage(digs, stop_rank)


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
    change: Changes | None = None


def latest_step(project: Project, unit: str) -> Step:
    entry, revision = project.latest(unit)
    return _step(entry, request_for(project, revision))


def unit_history(project: Project, unit: str) -> list[Step]:
    entries, revisions = zip(*project.revisions(unit), strict=True)
    specs, settings = [spec_of(project, each) for each in revisions], project.settings_for(unit)
    since_last = [None, *(changes_between(*pair) for pair in pairwise(specs))]
    return [
        replace(_step(entry, StopRequest(spec, settings)), change=change)
        for entry, spec, change in zip(entries, specs, since_last, strict=True)
    ]


def changes_between(before: ListSpec, after: ListSpec) -> Changes | None:
    """None if either cannot be read."""
    with suppress(InputError):
        return _changes(before, after)
    return None


@cached
def _changes(before: ListSpec, after: ListSpec) -> Changes:
    return changes(uploaded.dig_file(before).digs, uploaded.dig_file(after).digs)


def _step(entry: Entry, request: StopRequest) -> Step:
    try:
        return Step(entry, uploaded.assessment(request).claim)
    except InputError as error:  # an earlier version read what this one refuses to guess at
        return Step(entry, claim=None, problem=str(error))
