"""Submitting a claim, computing it again, and replying to it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal

from dss_core import __version__
from dss_core.errors import InputError
from dss_core.projects import store, units
from dss_core.projects.accounts import Actor
from dss_core.projects.history import Comment, Decision, Entry, Project, Seed, Submission
from dss_core.stopdig import uploaded
from dss_core.stopdig.changes import since_digging_began
from dss_core.stopdig.claim import Difference, differences
from dss_core.stopdig.entry import ListVerdict, assess_list
from dss_core.stopdig.settings import VALIDATION_DIGS, ValidationDraw
from dss_core.stopdig.uploaded import ListSpec, StopRequest

Status = Literal["submitted", "accepted", "returned", "overtaken"]


def freeze(project: Project, unit: str) -> Submission:
    """The unit's latest revision, assessed from the project's own bytes and not from a cache."""
    entry, revision = project.latest(unit)
    settings = project.settings_for(unit)
    read = units.fresh_reader(partial(store.content, project))
    verdict = assess_list(units.with_history(project, revision, read), settings)
    return Submission(
        revision_id=entry.id,
        revision=revision,
        settings=settings,
        version=__version__,
        claim=verdict.assessment.claim,
        seen_revisions=tuple(each.id for each, _ in project.revisions(unit)),
    )


def submit(actor: Actor, project_id: str, unit: str, *, in_hand: ListSpec | None = None) -> Entry:
    """`in_hand` is the list that the user has open, which may hold results not yet saved."""
    project = store.open_project(actor, project_id)
    if in_hand and units.extends(in_hand, project.latest(unit)[1]):
        raise InputError(
            "Stop-dig holds results for this unit that are not saved. Save or remove them there "
            "first."
        )
    submission = freeze(project, unit)
    for entry, earlier in project.submissions(unit)[-1:]:
        if earlier == submission and not project.decision(entry.id):
            raise InputError("This revision is already submitted, and awaits a decision.")
    return store.append(actor, project_id, submission)


@dataclass(frozen=True)
class Recomputed:
    """A submission by today's method. Without a verdict, `problem` says why it cannot be read."""

    verdict: ListVerdict | None
    differences: list[Difference]
    problem: str | None = None

    @property
    def is_reproduced(self) -> bool:
        return self.verdict is not None and not self.differences


@dataclass(frozen=True)
class Review:
    """One submission in its project."""

    project: Project
    entry: Entry
    submission: Submission

    @classmethod
    def of(cls, project: Project, submission_id: str) -> "Review":
        return cls(project, *project.find(Submission, submission_id))

    @property
    def unit(self) -> str:
        return self.submission.revision.unit

    @property
    def decision(self) -> tuple[Entry, Decision] | None:
        return self.project.decision(self.entry.id)

    @property
    def status(self) -> Status:
        if self.decision is None:
            return "submitted"
        outcome = self.decision[1].outcome
        return "overtaken" if outcome == "accepted" and self.later_toi else outcome

    @cached_property
    def later_toi(self) -> list[str]:
        """Found in any revision that the submitter had not seen, whichever copy it was saved on."""
        frozen = units.spec_of(self.project, self.submission.revision)
        since = [
            units.changes_between(frozen, units.spec_of(self.project, revision))
            for entry, revision in self.project.revisions(self.unit)
            if entry.id not in self.submission.seen_revisions
        ]
        return list(dict.fromkeys(name for each in since if each for name in each.new_toi))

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

        def assess() -> ListVerdict:
            revision, read = self.submission.revision, units.cached_reader(self.project)
            failed = units.with_history(self._as_submitted, revision, read).digs.seeds_failed_before
            spec = replace(units.spec_of(self.project, revision), seeds_failed_before=failed)
            return uploaded.verdict(StopRequest(spec, self.submission.settings))

        return self._compared(assess)

    def recompute(self, content: Callable[[str], bytes] | None = None) -> Recomputed:
        """Past every cache, from the database's bytes or those of an export."""
        read = units.fresh_reader(content or partial(store.content, self.project))
        return self._compared(
            lambda: assess_list(
                units.with_history(self._as_submitted, self.submission.revision, read),
                self.submission.settings,
            )
        )

    def comment(self, actor: Actor, text: str) -> Entry:
        return store.append(actor, self.project.id, Comment(self.entry.id, text.strip()))

    def supply_seed(self, actor: Actor, seed: str) -> Entry:
        draw = ValidationDraw(
            seed.strip(),
            after_rank=self.submission.claim.stop_rank,
            size=self.submission.settings.validation_digs or VALIDATION_DIGS,
        ).as_first_drawn(self.project.draws(self.unit))
        return store.append(actor, self.project.id, Seed(self.entry.id, draw))

    def decide(self, actor: Actor, outcome: Literal["accepted", "returned"], text: str) -> Entry:
        if outcome == "accepted":
            if Review.of(store.open_project(actor, self.project.id), self.entry.id).later_toi:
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

    def _compared(self, assess: Callable[[], ListVerdict]) -> Recomputed:
        try:
            verdict = assess()
        except InputError as error:
            return Recomputed(verdict=None, differences=[], problem=str(error))
        return Recomputed(verdict, differences(self.submission.claim, verdict.assessment.claim))


def unit_status(project: Project, unit: str) -> str:
    """Of the latest submission, saying so if the list has moved on since."""
    if not (submissions := project.submissions(unit)):
        return "not submitted"
    review = Review(project, *submissions[-1])
    is_current = review.submission.revision_id == project.latest(unit)[0].id
    if is_current or review.status == "overtaken":
        return review.status
    return f"{review.status}, then revised"
