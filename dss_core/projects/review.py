"""Submitting a claim, computing it again, and replying to it."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal

from dss_core import __version__
from dss_core.errors import InputError
from dss_core.projects import rules, store, units
from dss_core.projects.accounts import Actor
from dss_core.projects.history import Comment, Decision, Entry, Project, Revision, Seed, Submission
from dss_core.stopdig import uploaded
from dss_core.stopdig.assessment import claim_of
from dss_core.stopdig.changes import changes, since_digging_began
from dss_core.stopdig.claim import Claim, Difference, differences
from dss_core.stopdig.entry import ListVerdict, assess_list
from dss_core.stopdig.formats.dig_file import DigFile
from dss_core.stopdig.settings import VALIDATION_DIGS, ValidationDraw
from dss_core.stopdig.show.usability import OBJECTIVES
from dss_core.stopdig.uploaded import StopRequest

Status = Literal["submitted", "accepted", "returned", "disputed", "overtaken", "withdrawn"]
IN_CONFLICT = "in conflict"  # a unit whose copies disagree


def freeze(project: Project, unit: str) -> Submission:
    """The unit's latest revision, assessed from the project's own bytes and not from a cache."""
    entry, revision = project.latest(unit)
    settings = project.settings_for(unit)
    read = units.fresh_reader(partial(store.content, project))
    return Submission(
        revision_id=entry.id,
        revision=revision,
        settings=settings,
        version=__version__,
        claim=claim_of(units.with_history(project, revision, read).digs, settings),
        seen_revisions=tuple(each.id for each, _ in project.revisions(unit)),
    )


def submit(actor: Actor, project_id: str, unit: str, *, confirmed: bool = False) -> Entry:
    project = store.open_project(actor, project_id)
    rules.check_may_add(project, Submission)
    if len(project.lineage(unit).heads) > 1:
        raise InputError(f"Two copies of {unit} disagree. Open it in Stop-dig and save it first.")
    submission = freeze(project, unit)
    request = units.request_for(project, submission.revision)
    if uncorrected := uploaded.verdict(request).usability.uncorrected:
        failing = "; ".join(OBJECTIVES[name][0].lower() for name in uncorrected)
        raise InputError(
            f"These quality objectives fail: {failing}. Open the unit in Stop-dig, give each a "
            "cause and a correction under “Data usability”, and save it."
        )
    if (last := last_review(project, unit)) and last.submission == submission:
        if last.status == "submitted":
            raise InputError("This revision is already submitted, and awaits a decision.")
        if last.status == "accepted":
            raise InputError("This revision is already accepted.")
    if not confirmed:
        _ask_if_accepted(project, unit, "A new submission takes its place, and awaits a decision.")
    return store.append(actor, project_id, submission)


def _ask_if_accepted(project: Project, unit: str, consequence: str) -> None:
    if (last := last_review(project, unit)) and last.status == "accepted":
        raise rules.NeedsConfirming(f"{unit} is accepted. {consequence}")


@dataclass(frozen=True)
class Recomputed:
    """A submission by today's method. Without a claim, `problem` says why it cannot be read."""

    claim: Claim | None
    differences: list[Difference]
    problem: str | None = None
    assess: Callable[[], ListVerdict | None] = lambda: None

    @property
    def is_reproduced(self) -> bool:
        return self.claim is not None and not self.differences

    @cached_property
    def verdict(self) -> ListVerdict | None:
        """The whole assessment, which takes several times as long as the claim."""
        return self.assess()


@dataclass(frozen=True)
class Review:
    """One submission in its project."""

    project: Project
    entry: Entry
    submission: Submission
    content: Callable[[str], bytes] | None = None  # of an export's files, by SHA-256

    @classmethod
    def of(cls, project: Project, submission_id: str) -> "Review":
        return cls(project, *project.find(Submission, submission_id))

    @property
    def unit(self) -> str:
        return self.submission.revision.unit

    @property
    def decisions(self) -> list[tuple[Entry, Decision]]:
        return self.project.decisions(self.entry.id)

    @property
    def status(self) -> Status:
        """The same on every copy that holds the same history."""
        outcomes = {decision.outcome for _, decision in self.decisions}
        if self.project.withdrawal(self.submission.revision_id):
            return "withdrawn"
        if self.later_toi and outcomes != {"returned"}:
            return "overtaken"
        if len(outcomes) > 1:
            return "disputed"
        return outcomes.pop() if outcomes else "submitted"

    @cached_property
    def later_toi(self) -> list[str]:
        """Found in any revision that the submitter had not seen, whichever copy it was saved on."""
        seen = self.submission.seen_revisions
        return self._toi_lacking(
            revision
            for entry, revision in self.project.revisions(self.unit)
            if entry.id not in seen and not self.project.withdrawal(entry.id)
        )

    @cached_property
    def withdrawn_toi(self) -> list[str]:
        """That a withdrawn revision holds, and the submission does not."""
        return self._toi_lacking(self._withdrawn)

    @cached_property
    def withdrawn_safeguards(self) -> list[str]:
        """The same of planted seeds, a library, and finds that it lacks; each in words."""
        return self._lacking(
            self._withdrawn, lambda own, other: other.safeguards.lost_in(own.safeguards)
        )

    @property
    def _withdrawn(self) -> list[Revision]:
        revisions = self.project.revisions(self.unit)
        return [revision for entry, revision in revisions if self.project.withdrawal(entry.id)]

    def _toi_lacking(self, revisions: Iterable[Revision]) -> list[str]:
        return self._lacking(revisions, lambda own, other: changes(own.digs, other.digs).new_toi)

    def _lacking(
        self, revisions: Iterable[Revision], compare: Callable[[DigFile, DigFile], list[str]]
    ) -> list[str]:
        read = (
            units.fresh_reader(self.content) if self.content else units.cached_reader(self.project)
        )
        found = []
        for revision in revisions:
            with suppress(InputError):  # the review warns of a revision that cannot be read
                found += compare(read(self.submission.revision), read(revision))
        return list(dict.fromkeys(found))

    @cached_property
    def stop_ranks_set(self) -> list[int | None]:
        """The project's settings of the analyst's stop rank, from when digging began."""
        if all(each.analyst_stop_rank is None for each in self.project.all_settings):
            return [None]
        stages = units.stages(self._as_submitted, self.unit, units.cached_reader(self.project))
        return list(dict.fromkeys(stage.stop_rank for stage in since_digging_began([*stages])))

    @cached_property
    def today(self) -> Recomputed:
        """Through the cache, for a page to show."""

        revision, read = self.submission.revision, units.cached_reader(self.project)
        try:
            failed = units.with_history(self._as_submitted, revision, read).digs.seeds_failed_before
            spec = replace(units.spec_of(self.project, revision), seeds_failed_before=failed)
            verdict = uploaded.verdict(StopRequest(spec, self.submission.settings))
        except InputError as error:
            return Recomputed(claim=None, differences=[], problem=str(error))
        return self._compared(verdict.assessment.claim, lambda: verdict)

    def recompute(self) -> Recomputed:
        """Past every cache, from the database's bytes or those of an export."""
        read = units.fresh_reader(self.content or partial(store.content, self.project))
        settings = self.submission.settings
        try:
            file = units.with_history(self._as_submitted, self.submission.revision, read)
            claim = claim_of(file.digs, settings)
        except InputError as error:
            return Recomputed(claim=None, differences=[], problem=str(error))
        return self._compared(claim, lambda: assess_list(file, settings))

    def comment(self, actor: Actor, text: str) -> Entry:
        return store.append(actor, self.project.id, Comment(self.entry.id, text.strip()))

    def supply_seed(self, actor: Actor, seed: str, *, confirmed: bool = False) -> Entry:
        project = store.open_project(actor, self.project.id)
        rules.check_may_add(project, Seed)
        draw = ValidationDraw(
            seed.strip(),
            after_rank=self.submission.claim.stop_rank,
            size=self.submission.settings.validation_digs or VALIDATION_DIGS,
        ).as_first_drawn(project.draws(self.unit))
        if not confirmed:
            consequence = "A key draws new validation digs, which the analyst then owes."
            _ask_if_accepted(project, self.unit, consequence)
        return store.append(actor, self.project.id, Seed(self.entry.id, draw))

    def decide(self, actor: Actor, outcome: Literal["accepted", "returned"], text: str) -> Entry:
        if outcome == "accepted":
            now = Review.of(store.open_project(actor, self.project.id), self.entry.id)
            if now.status == "withdrawn":
                raise InputError("This submission's revision was withdrawn, so it is not accepted.")
            if now.later_toi:
                raise InputError(
                    "A later revision has a new TOI, so this submission can only be returned."
                )
            if not text.strip() and not self.recompute().is_reproduced:
                raise InputError(
                    "This version does not reproduce the claim, so accepting needs a written "
                    "reason."
                )
        return store.append(actor, self.project.id, Decision(self.entry.id, outcome, text.strip()))

    @property
    def _as_submitted(self) -> Project:
        """The history that the submitter could see."""
        seen = self.submission.seen_revisions
        unseen = {entry.id for entry, _ in self.project.revisions(self.unit)} - {*seen}
        earlier = [e for e in self.project.entries if e.step < self.entry.step]
        return replace(self.project, entries=[e for e in earlier if e.id not in unseen])

    def _compared(self, claim: Claim, assess: Callable[[], ListVerdict]) -> Recomputed:
        return Recomputed(claim, differences(self.submission.claim, claim), assess=assess)


def last_review(project: Project, unit: str) -> Review | None:
    submissions = project.submissions(unit)
    return Review(project, *submissions[-1]) if submissions else None


def unit_status(project: Project, unit: str) -> str:
    """Of the latest submission, saying so if the list has moved on since."""
    review = last_review(project, unit)
    if review and review.status == "overtaken":
        return review.status
    if len(project.lineage(unit).heads) > 1:
        return IN_CONFLICT
    if review is None:
        return "not submitted"
    is_current = review.submission.revision.holds_the_same(project.latest(unit)[1])
    if is_current or review.status == "withdrawn":
        return review.status
    return f"{review.status}, then revised"
