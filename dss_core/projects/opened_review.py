"""One submission, opened for review."""

from dataclasses import dataclass, replace
from functools import cached_property

from dss_core.display.blocks import Answer, Figure, Listing
from dss_core.display.phrases import percent, sentence
from dss_core.errors import name_some
from dss_core.projects import review, store
from dss_core.projects import show as project_view
from dss_core.projects import units as projects
from dss_core.projects.accounts import Actor
from dss_core.projects.history import Comment, Decision, Entry, Project, Seed, Submission
from dss_core.projects.units import ReviewState
from dss_core.stopdig import entry as stop_dig
from dss_core.stopdig.assessment import Assessment
from dss_core.stopdig.entry import StopRequest
from dss_core.stopdig.sampling import ValidationDraw
from dss_core.stopdig.show import summary as view


def choices(actor: Actor) -> dict[str, str]:
    """A label for each submission that the actor may see, newest first, and then the example."""
    found = [
        (
            entry.at,
            entry.step,
            f"{project_id}-{entry.id}",
            f"{name}: {submission.revision.unit}, {entry.at[:16]}",
        )
        for project_id, name in store.names(actor).items()
        for entry, submission in store.open_project(actor, project_id).of(Submission)
    ]
    return {key: label for *_, key, label in sorted(found, reverse=True)} | {
        projects.EXAMPLE_ID: "Synthetic example"
    }


@dataclass(frozen=True)
class Review:
    project: Project
    entry: Entry
    submission: Submission

    @cached_property
    def request(self) -> StopRequest:
        return StopRequest(
            projects.spec_of(self.project, self.submission.revision), self.submission.settings
        )

    @cached_property
    def assessment(self) -> Assessment:
        """As this version computes it. `differences` says whether that is the frozen result."""
        return stop_dig.assessment(self.request)

    @cached_property
    def differences(self) -> list[str]:
        return review.differences(
            self.submission, stop_dig.dig_file(self.request.spec), self.assessment
        )

    @cached_property
    def state(self) -> ReviewState:
        return projects.review_state(self.project, self.entry.id)

    @cached_property
    def revisions(self) -> list[project_view.Step]:
        return projects.unit_history(self.project, self.submission.revision.unit)

    @property
    def status_line(self) -> str:
        ids = [entry.id for entry, _ in self.project.revisions(self.submission.revision.unit)]
        text = (
            f"Revision {ids.index(self.submission.revision_id) + 1} of {len(ids)}, submitted "
            f"{self.entry.at} by "
            f"{self.entry.attribution}, with uxo-dss {self.submission.version}. "
        )
        if self.state.decision is None:
            return f"{text}It awaits a decision."
        entry, decision = self.state.decision
        overtaken = " It has since been OVERTAKEN by a new TOI." * (
            self.state.status == "overtaken"
        )
        return f"{text}{sentence(decision.outcome)} {entry.at} by {entry.attribution}.{overtaken}"

    @property
    def warnings(self) -> list[str]:
        found = [f"A later revision has new TOI: {name_some(self.state.later_toi)}."] * bool(
            self.state.later_toi
        )
        if any(change and change.needs_explaining for *_, change in self.revisions):
            found.append(
                "Results, ranks or the anomalies listed were changed after digging began; see "
                "the revisions."
            )
        draw = self.submission.settings.validation
        if draw and draw not in [seed.draw for _, seed in self.project.of(Seed)]:
            found.append("The seed of the validation sample did not come from a reviewer.")
        if (decided := self.state.decision) and (
            decided[0].imported_by or ""
        ).casefold() == self.entry.author.casefold():
            found.append(
                "The decision came in a file that the submitter imported. The reviewer's own "
                "copy is the proof of it."
            )
        if self.differences:
            found.append(
                "This version does not reproduce the frozen result, which said: "
                f"{self.submission.result.get('summary')}"
            )
        return found

    @property
    def claim(self) -> Answer:
        """The model's confidence and the assumption-free bound, side by side but apart."""
        result, answer = self.assessment, view.answer(self.assessment)
        level, sample = percent(result.settings.confidence), result.validation
        figures = [
            Figure(
                "By the model",
                project_view.confidence(result),
                f"confidence that {result.settings.goal}",
            ),
            Figure(
                "With no model",
                f"at most {sample.most_left:,} left" if sample else "no bound",
                f"at {level}, from random digs" if sample else "no validation digs yet",
            ),
            Figure(
                "Checklist",
                f"{result.n_failing} failing",
                f"of {len(result.checklist)} checks",
            ),
            answer.figures[-1],
        ]
        tone = "bad" if self.state.later_toi or self.differences else answer.tone
        return replace(
            answer,
            title=f"{self.submission.revision.unit}: {answer.title}",
            tone=tone,
            figures=figures,
            warnings=[*self.warnings, *answer.warnings],
        )

    @property
    def history(self) -> Listing:
        rows, own = (
            [],
            {entry.id for entry, _ in self.project.submissions(self.submission.revision.unit)},
        )
        for entry in self.project.entries:
            if getattr(entry.event, "submission_id", entry.id) not in own:
                continue
            match entry.event:
                case Submission():
                    what = "Submitted" + " (this submission)" * (entry.id == self.entry.id)
                case Seed(draw=draw):
                    what = (
                        f"Supplied the seed “{draw.seed}”, for {draw.size:,} digs after rank "
                        f"{draw.after_rank:,}"
                    )
                case Decision(outcome=outcome, text=text):
                    what = f"{sentence(outcome)}. {text}"
                case Comment(text=text):
                    what = f"Commented: {text}"
            rows.append([entry.at, entry.attribution, what])
        return Listing("History", ["When", "Who", "What"], rows, wide=True)

    def recompute(self) -> list[str]:
        """From the original bytes, past the cache."""
        held = {upload.sha256: upload for upload in self.request.spec.files}
        fresh = review.assess_revision(
            self.submission.revision,
            self.submission.settings,
            lambda sha256: held[sha256].source().content,
        )
        return review.differences(self.submission, *fresh)

    def supply_seed(self, actor: Actor, seed: str) -> None:
        size, front = (
            self.submission.settings.validation_digs or 200,
            self.assessment.counts.front_rank,
        )
        store.append(
            actor,
            self.project.id,
            Seed(self.entry.id, ValidationDraw(store.checked_text("The seed", seed), front, size)),
        )

    def report(self) -> bytes:
        subject = f"{self.project.name}: {self.submission.revision.unit}"
        history = [self.history, project_view.revisions(self.revisions)]
        return stop_dig.report(
            self.request,
            subject=subject,
            status=self.status_line,
            claim=self.claim,
            history=history,
        )


def open_review(actor: Actor, key: str) -> Review:
    project_id, _, entry_id = str(key).partition("-")
    project = projects.opened(actor, project_id)
    return Review(
        project, *(project.find(Submission, entry_id) if entry_id else project.of(Submission)[-1])
    )
