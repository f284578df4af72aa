"""Opening a project or a submission by its key. The example stands in where there is none."""

import io
import threading
from dataclasses import replace
from functools import cache

from dss_core.projects import review, saving, store
from dss_core.projects.accounts import Actor
from dss_core.projects.history import AnyEvent, Entry, Project, Submission
from dss_core.projects.review import Review
from dss_core.runtime import uploads
from dss_core.stopdig.formats.example import example_dig_list
from dss_core.stopdig.uploaded import ListSpec

EXAMPLE_ID = "example"
_MAKING_THE_EXAMPLE = threading.Lock()  # a page's callbacks all ask for it at once


def example() -> Project:
    """A made-up project with one submission. It is not in the database, so it cannot be changed."""
    with _MAKING_THE_EXAMPLE:
        return _example()


@cache
def _example() -> Project:
    project = Project(EXAMPLE_ID, "Example project", entries=[])

    def with_entry(event: AnyEvent) -> Project:
        step = len(project.entries) + 1
        at = f"2026-06-{7 * step:02} 16:00:00 UTC"
        entry = Entry(
            id=f"{step:032}", step=step, at=at, author="Analyst", signed_in=False, event=event
        )
        return replace(project, entries=[*project.entries, entry])

    for dug_to_rank in (150, 420, 900):
        source = example_dig_list(dug_to_rank)
        spec = ListSpec((uploads.store(source.name, io.BytesIO(source.content)),), synthetic=True)
        revision, contents = saving.revision_of("North range", spec)
        project.unsaved_files.update(contents)
        project = with_entry(revision)
    return with_entry(review.freeze(project, revision.unit))


def open_project(actor: Actor, project_id: str | None) -> Project:
    if project_id is None or project_id == EXAMPLE_ID:
        return example()
    return store.open_project(actor, project_id)


def review_key(project_id: str, submission: Entry) -> str:
    return f"{project_id}-{submission.id}"


def open_review(actor: Actor, key: str) -> Review:
    project_id, _, entry_id = str(key).partition("-")
    project = open_project(actor, project_id)
    return (
        Review.of(project, entry_id) if entry_id else Review(project, *project.of(Submission)[-1])
    )


def review_choices(actor: Actor) -> dict[str, str]:
    """A label for each submission that the actor may see, newest first, and then the example."""
    names = store.names(actor) | store.names(actor, archived=True)
    found = [
        (entry, review_key(project_id, entry), f"{name}: {submission.revision.unit}")
        for project_id, name in names.items()
        for entry, submission in store.open_project(actor, project_id).of(Submission)
    ]
    found.sort(key=lambda each: (each[0].at, each[0].step), reverse=True)
    labels = {key: f"{label}, {entry.at[:16]}" for entry, key, label in found}
    return labels | {EXAMPLE_ID: "Synthetic example"}
