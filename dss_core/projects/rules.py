"""What may be added to a project's history, and by whom.

The store applies these to every entry, whichever page, command or import it comes from. The rules
that need a list to be read are in `saving.py` and `review.py`.
"""

from dss_core.errors import InputError
from dss_core.projects.history import (
    Archived,
    Comment,
    Decision,
    Entry,
    Event,
    Project,
    Renamed,
    Revision,
    Seed,
    Submission,
    Withdrawal,
)

MAX_NAME, MAX_TEXT = 100, 5000


class NeedsConfirming(InputError):
    """What was asked would undo something. It is done if it is asked for again, confirmed."""


class SavedMeanwhile(InputError):
    """A revision was made against a history that has since grown."""


def checked_text(what: str, text: str | None, most: int = MAX_NAME) -> str:
    text = (text or "").strip()
    if not 0 < len(text) <= most:
        raise InputError(f"{what} needs 1 to {most:,} characters.")
    return text


def may_add(project: Project, kind: type[Event]) -> bool:
    """Anyone may comment. Regulators alone seed and decide, and change no data."""
    if project.is_archived and kind is not Archived:
        return False
    if project.role is None or kind is Comment:
        return True
    if kind in (Renamed, Archived):
        return project.role == "manager"
    return (project.role == "regulator") == (kind in (Seed, Decision))


def check_may_add(project: Project, kind: type[Event]) -> None:
    if may_add(project, kind):
        return
    if project.is_archived and kind is not Archived:
        raise InputError(f"{project.name} is archived. Bring it back on the Projects page first.")
    raise InputError(f"This project's {project.role}s cannot do that.")


def check_new(project: Project, entry: Entry) -> None:
    """For an entry made here."""
    event = entry.event
    check_may_add(project, type(event))
    if isinstance(event, Renamed):
        checked_text("A project's name", event.name)
    elif isinstance(event, Revision):
        if event.parents not in (None, project.lineage(event.unit).heads):
            raise SavedMeanwhile(f"Someone has just saved {event.unit}. Try again.")
    elif isinstance(event, Withdrawal):
        _check_withdrawal(project, event)
    elif isinstance(event, Comment | Seed | Decision):
        _check_reply(project, entry, event)


def _check_withdrawal(project: Project, event: Withdrawal) -> None:
    lineage = project.lineage(project.find(Revision, event.revision_id)[1].unit)
    if event.revision_id in lineage.withdrawn:
        raise InputError("That revision is already withdrawn.")
    if {*lineage.parents} - lineage.withdrawn == {event.revision_id}:
        raise InputError("That is the unit's only revision. Save the right list over it first.")


def _check_reply(project: Project, entry: Entry, event: Comment | Seed | Decision) -> None:
    _, submission = project.find(Submission, event.submission_id)
    check_not_own(project, entry)
    if isinstance(event, Seed | Decision) and has_reply(project, event.submission_id, type(event)):
        what = "key" if isinstance(event, Seed) else "decision"
        raise InputError(f"This submission already has its {what}.")
    if isinstance(event, Seed):
        checked_text("The key", event.draw.seed)
    elif isinstance(event, Comment) or event.outcome == "returned" or event.text:
        checked_text("The comment", event.text, MAX_TEXT)
    elif not submission.claim.is_met:
        raise InputError(
            "The verdict or the checklist is not met, so accepting needs a written reason."
        )


def check_not_own(project: Project, entry: Entry) -> None:
    """Nobody accepts their own submission, or picks the seed that tests it."""
    event = entry.event
    if isinstance(event, Seed) or (isinstance(event, Decision) and event.outcome == "accepted"):
        submitted, _ = project.find(Submission, event.submission_id)
        if is_same_name(submitted.author, entry.author):
            raise InputError(
                f"{entry.author} made this submission, and cannot accept it or supply its key."
            )


def has_reply(project: Project, submission_id: str, kind: type[Event]) -> bool:
    """One that came in a file does not count, so that it cannot shut out a reviewer here."""
    return any(
        isinstance(reply.event, kind) and reply.imported_by is None
        for reply in project.replies(submission_id)
    )


def is_same_name(first: str, second: str) -> bool:
    return first.casefold().split() == second.casefold().split()
