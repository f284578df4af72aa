"""Projects joined to the cached core: revisions go in from uploads, and come out as uploads."""

import io
from dataclasses import dataclass
from itertools import pairwise

from dss_core.errors import InputError
from dss_core.projects import store
from dss_core.projects.accounts import Actor
from dss_core.projects.history import AnyEvent, Decision, Entry, Project, Revision, Submission
from dss_core.projects.review import freeze
from dss_core.projects.show import Step
from dss_core.runtime import uploads
from dss_core.runtime.cache import cached
from dss_core.stopdig import entry as stop_dig
from dss_core.stopdig.changes import Changes, changes
from dss_core.stopdig.entry import ListSpec, StopRequest
from dss_core.stopdig.formats.example import example_dig_list

EXAMPLE_ID = "example"


def revision_of(unit: str, spec: ListSpec) -> tuple[Revision, dict[str, bytes]]:
    """A revision, and its files' bytes by SHA-256. A list that cannot be read is refused."""
    choices = stop_dig.dig_file(spec).layout.spelled_out()
    source = example_dig_list()
    files = spec.files or (uploads.store(source.name, io.BytesIO(source.content)),)
    revision = Revision(
        store.checked_text("The survey unit's name", unit), files, choices, spec.is_synthetic
    )
    return revision, {upload.sha256: upload.source().content for upload in files}


def example() -> Project:
    """A made-up project with one submission. It is not in the database, so it cannot be changed."""
    project = Project(EXAMPLE_ID, "Example project", [])

    def add(author: str, event: AnyEvent) -> Entry:
        step = len(project.entries) + 1
        project.entries.append(
            Entry(f"{step:032}", step, f"2026-06-{7 * step:02} 16:00:00 UTC", author, False, event)
        )
        return project.entries[-1]

    for dug_to_rank in (150, 420, 900):
        source = example_dig_list(dug_to_rank)
        spec = ListSpec((uploads.store(source.name, io.BytesIO(source.content)),), synthetic=True)
        revision, _ = revision_of("North range", spec)
        add("Analyst", revision)
    request = request_for(project, revision)
    add("Analyst", _frozen(project, revision.unit, request))
    return project


def opened(actor: Actor, project_id: str | None) -> Project:
    return (
        example()
        if project_id in (None, EXAMPLE_ID)
        else store.open_project(actor, str(project_id))
    )


def save_revision(actor: Actor, project_id: str, unit: str, spec: ListSpec) -> Entry:
    """A name that differs from a unit's only in case or spacing means that unit."""
    project = store.open_project(actor, project_id)
    units = {" ".join(name.casefold().split()): name for name in project.units}
    revision, contents = revision_of(units.get(" ".join(unit.casefold().split()), unit), spec)
    if (
        project.may(Revision)
        and revision.unit in project.units
        and latest(project, revision.unit)[1] == revision
    ):
        raise InputError("This is already the unit's latest revision.")
    return store.append(actor, project_id, revision, contents)


def extends(spec: ListSpec, revision: Revision) -> bool:
    """Whether this is the revision with further results that have not been saved."""
    return (
        len(spec.files) > len(revision.files)
        and spec.files[: len(revision.files)] == revision.files
    )


def spec_of(project: Project, revision: Revision) -> ListSpec:
    for upload in revision.files:
        if not upload.exists():
            uploads.store(upload.name, io.BytesIO(store.content(project, upload.sha256)))
    return ListSpec(revision.files, revision.choices, revision.synthetic)


def latest(project: Project, unit: str) -> tuple[Entry, Revision]:
    if not (revisions := project.revisions(unit)):
        raise InputError(f"{project.name} has no survey unit '{unit}'.")
    return revisions[-1]


def request_for(project: Project, revision: Revision) -> StopRequest:
    return StopRequest(spec_of(project, revision), project.settings_for(revision.unit))


def _frozen(project: Project, unit: str, request: StopRequest) -> Submission:
    return freeze(project, unit, stop_dig.dig_file(request.spec), stop_dig.assessment(request))


def submit(actor: Actor, project_id: str, unit: str) -> Entry:
    project = store.open_project(actor, project_id)
    entry, revision = latest(project, unit)
    request = request_for(project, revision)
    for earlier, submission in project.submissions(unit)[-1:]:
        if (submission.revision_id, submission.settings) == (
            entry.id,
            request.settings,
        ) and not project.decision(earlier.id):
            raise InputError("This revision is already submitted, and awaits a decision.")
    return store.append(actor, project_id, _frozen(project, revision.unit, request))


@cached
def _changes(before: ListSpec, after: ListSpec) -> Changes:
    return changes(stop_dig.dig_file(before).digs, stop_dig.dig_file(after).digs)


def unit_history(project: Project, unit: str) -> list[Step]:
    """Each revision, assessed with today's settings."""
    revisions = project.revisions(unit)
    requests = [request_for(project, revision) for _, revision in revisions]
    steps = [None, *(_changes(before.spec, after.spec) for before, after in pairwise(requests))]
    return [
        (entry.at, entry.attribution, stop_dig.assessment(request), step)
        for (entry, _), request, step in zip(revisions, requests, steps, strict=False)
    ]


@dataclass(frozen=True)
class ReviewState:
    decision: tuple[Entry, Decision] | None
    later_toi: list[str]  # found in a revision after the submitted one

    @property
    def status(self) -> str:
        if self.decision is None:
            return "submitted"
        return (
            "overtaken"
            if self.later_toi and self.decision[1].outcome == "accepted"
            else self.decision[1].outcome
        )


def review_state(project: Project, submission_id: str) -> ReviewState:
    _, submission = project.find(Submission, submission_id)
    frozen, revisions = (
        spec_of(project, submission.revision),
        project.revisions(submission.revision.unit),
    )
    later = [revision for entry, revision in revisions if entry.id not in submission.seen_revisions]
    found = [
        name for revision in later for name in _changes(frozen, spec_of(project, revision)).new_toi
    ]
    return ReviewState(project.decision(submission_id), list(dict.fromkeys(found)))


def unit_status(project: Project, unit: str) -> str:
    """Of the latest submission, saying so if the list has moved on since."""
    if not (submissions := project.submissions(unit)):
        return "not submitted"
    entry, submission = submissions[-1]
    status = review_state(project, entry.id).status
    current = submission.revision_id == latest(project, unit)[0].id
    return status if current or status == "overtaken" else f"{status}, then revised"


def decide(actor: Actor, project_id: str, decision: Decision) -> Entry:
    if (
        decision.outcome == "accepted"
        and review_state(store.open_project(actor, project_id), decision.submission_id).later_toi
    ):
        raise InputError("A later revision has a new TOI, so this submission can only be returned.")
    return store.append(actor, project_id, decision)
