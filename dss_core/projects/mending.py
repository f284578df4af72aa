"""Mending a mistaken save, by adding to the history."""

from msgspec import structs

from dss_core.display.phrases import count
from dss_core.errors import InputError, name_all
from dss_core.projects import rules, store, units
from dss_core.projects.accounts import Actor
from dss_core.projects.history import Entry, Revision, Withdrawal


def restore(
    actor: Actor, project_id: str, revision_id: str, reason: str, *, confirmed: bool = False
) -> Entry:
    """Save an earlier revision again, as the unit's latest."""
    project = store.open_project(actor, project_id)
    rules.check_may_add(project, Revision)
    entry, earlier = project.find(Revision, revision_id)
    heads = project.lineage(earlier.unit).heads
    if len(heads) == 1 and project.latest(earlier.unit)[1].holds_the_same(earlier):
        raise InputError("The unit's latest revision already holds just that.")
    reason = rules.checked_text("The reason", reason, rules.MAX_TEXT)
    for saved, head in (project.find(Revision, each) for each in heads if not confirmed):
        change = units.changes_between(*(units.spec_of(project, each) for each in (head, earlier)))
        if change and (n_results := len(change.changed_results) + len(change.removed)):
            toi = f" It drops these TOI: {name_all(change.dropped_toi)}." * bool(change.dropped_toi)
            raise rules.NeedsConfirming(
                f"That takes back {count(n_results, 'row')} of what {saved.attribution} saved "
                f"{saved.at}.{toi}"
            )
    note = f"It restores the revision of {entry.at}: {reason}"
    return store.append(actor, project_id, structs.replace(earlier, parents=heads, note=note))


def withdraw(
    actor: Actor, project_id: str, revision_id: str, reason: str, *, confirmed: bool = False
) -> Entry:
    project = store.open_project(actor, project_id)
    rules.check_may_add(project, Withdrawal)
    reason = rules.checked_text("The reason", reason, rules.MAX_TEXT)
    lineage = project.lineage(project.find(Revision, revision_id)[1].unit)
    for head in lineage.heads:
        if not confirmed and head != revision_id and revision_id in lineage.with_ancestors([head]):
            raise rules.NeedsConfirming(
                f"Revision {lineage.number(head)} builds on that one. Whatever it has kept of it "
                "will still count, unless you withdraw or correct it too."
            )
    return store.append(actor, project_id, Withdrawal(revision_id, reason))
