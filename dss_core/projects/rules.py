"""What may be added to a project's history, and by whom.

The store applies these to every entry, whichever page, command or import it comes from. The rules
that need a list to be read are in `units.py` and `review.py`.
"""

from dss_core.errors import InputError
from dss_core.projects.history import Comment, Decision, Entry, Event, Project, Seed, Submission

MAX_NAME, MAX_TEXT = 100, 5000


def checked_text(what: str, text: str | None, most: int = MAX_NAME) -> str:
    text = (text or "").strip()
    if not 0 < len(text) <= most:
        raise InputError(f"{what} needs 1 to {most:,} characters.")
    return text


def may_add(project: Project, kind: type[Event]) -> bool:
    """Anyone may comment. Regulators alone seed and decide, and do nothing else."""
    if project.role is None or kind is Comment:
        return True
    return (project.role == "regulator") == (kind in (Seed, Decision))


def check_new(project: Project, entry: Entry) -> None:
    """For an entry made here."""
    event = entry.event
    if not may_add(project, type(event)):
        raise InputError(f"A {project.role} of this project cannot do that.")
    if not isinstance(event, Comment | Seed | Decision):
        return
    _, submission = project.find(Submission, event.submission_id)
    check_not_own(project, entry)
    if isinstance(event, Seed | Decision) and has_reply(project, event.submission_id, type(event)):
        raise InputError(f"This submission already has its {type(event).__name__.lower()}.")
    if isinstance(event, Seed):
        checked_text("The seed", event.draw.seed)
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
                f"{entry.author} made this submission, and cannot accept it or supply its seed."
            )


def has_reply(project: Project, submission_id: str, kind: type[Event]) -> bool:
    """One that came in a file does not count, so that it cannot shut out a reviewer here."""
    return any(
        isinstance(reply.event, kind) and reply.imported_by is None
        for reply in project.replies(submission_id)
    )


def is_same_name(first: str, second: str) -> bool:
    return first.casefold().split() == second.casefold().split()
