"""Saving a unit's revisions, so that nobody's results are lost to someone else's save."""

import hashlib
import io
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace

from msgspec import json, structs

from dss_core.display.phrases import count
from dss_core.errors import InputError
from dss_core.projects import rules, store
from dss_core.projects.accounts import Actor
from dss_core.projects.history import Entry, Project, Revision
from dss_core.projects.papers import of_one_survey, with_finds_of, with_papers_of_both
from dss_core.projects.units import spec_of
from dss_core.runtime import uploads
from dss_core.stopdig import uploaded
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.formats.choices import EVERY_CONFLICT, FileChoices
from dss_core.stopdig.formats.example import example_dig_list
from dss_core.stopdig.joining import TOI_RESULTS, Dispute, join
from dss_core.stopdig.uploaded import ListSpec
from dss_core.tables.writing import to_csv

_ATTEMPTS = 5  # while others save the same unit at the same moment
_JOINER = "The merge of two copies"


@dataclass
class Clashes:
    """What a save would overrule."""

    is_another_list: bool = False
    rankings_clash: bool = False
    sizes: tuple[int, int] | None = None  # the saved number of anomalies and the new, if unequal
    lost_toi: list[str] = field(default_factory=list)
    n_lost: int = 0  # results that the new revision has no place for, the TOI among them
    disputes: list[Dispute] = field(default_factory=list)
    lost_safeguards: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return self != Clashes()


class SaveQuestion(InputError):
    def __init__(self, unit: str, heads: list[Entry], clashes: Clashes) -> None:
        super().__init__(f"This would overrule what is saved as {unit}. Nothing was saved.")
        self.unit, self.heads, self.clashes = unit, heads, clashes


@dataclass(frozen=True)
class Consent:
    """The answer to a `SaveQuestion`. It holds only while the same revisions stand."""

    heads: tuple[str, ...]
    mine_stands: Collection[str] = ()  # the disputed IDs for which the saved result gives way


def revision_of(unit: str, spec: ListSpec) -> tuple[Revision, dict[str, bytes]]:
    """A revision, and its files' bytes by SHA-256. A list with an open question is refused."""
    file = uploaded.dig_file(spec)
    if file.questions:
        raise InputError(f"Answer this before saving: {file.questions[0].text}")
    files = _with_files(spec).files
    revision = Revision(
        unit=rules.checked_text("The survey unit's name", unit),
        files=files,
        choices=file.layout.spelled_out(),
        synthetic=spec.is_synthetic,
        register=spec.register,
        ranking=spec.ranking,
    )
    return revision, {upload.sha256: upload.source().content for upload in revision.uploads}


def save_revision(
    actor: Actor,
    project_id: str,
    unit: str,
    spec: ListSpec,
    *,
    began_from: str | None = None,
    consent: Consent | None = None,
) -> Entry:
    """Save a list, joined with whatever the unit has gained since the revision it `began_from`.

    Raises `SaveQuestion` if that would overrule anything. If the unit already holds just this, its
    latest entry is returned. A name that differs from a unit's only in case or spacing means it.
    """
    for _ in range(_ATTEMPTS - 1):
        with suppress(rules.SavedMeanwhile):
            return _save(actor, project_id, unit, spec, began_from, consent)
    return _save(actor, project_id, unit, spec, began_from, consent)


def _save(
    actor: Actor,
    project_id: str,
    unit: str,
    spec: ListSpec,
    began_from: str | None,
    consent: Consent | None,
) -> Entry:
    project = store.open_project(actor, project_id)
    rules.check_may_add(project, Revision)
    if unit not in project.units:  # merged copies may each have spelt a name their own way
        unit = next((each for each in project.units if rules.is_same_name(each, unit)), unit)
    lineage = project.lineage(unit)
    heads = [project.find(Revision, each) for each in lineage.heads]
    consent = consent if consent and consent.heads == lineage.heads else None

    as_given, _ = revision_of(unit, spec)
    joined, clashes, n_joined = spec, Clashes(), 0
    if not (len(heads) == 1 and heads[0][1].holds_the_same(as_given)):
        joined, clashes, n_joined = _joined_with(
            project, unit, spec, lineage.heads, began_from, consent.mine_stands if consent else ()
        )
    if clashes and not consent:
        raise SaveQuestion(unit, [entry for entry, _ in heads], clashes)
    revision, contents = revision_of(unit, joined)
    if len(heads) == 1 and heads[0][1].holds_the_same(revision):
        return heads[0][0]

    note = f"It joins {count(n_joined, 'result')} from another revision." if n_joined else ""
    revision = structs.replace(revision, parents=lineage.heads, note=note)
    return store.append(actor, project_id, revision, contents)


def _joined_with(
    project: Project,
    unit: str,
    spec: ListSpec,
    heads: tuple[str, ...],
    began_from: str | None,
    mine_stands: Collection[str],
) -> tuple[ListSpec, Clashes, int]:
    """The list with each head's results, what that overrules, and how many results it gained."""
    lineage, clashes, n_joined = project.lineage(unit), Clashes(), 0
    seen = [began_from] if began_from else []

    def spec_at(revision_id: str) -> ListSpec:
        return spec_of(project, project.find(Revision, revision_id)[1])

    for head in heads:
        theirs, mine = spec_at(head), uploaded.dig_file(spec).digs
        saved = _readable(theirs)
        is_comparable = spec.files and spec.is_synthetic == theirs.is_synthetic
        if saved is None or not (is_comparable and of_one_survey(theirs, spec)):
            clashes.is_another_list = True
            if saved is not None:
                clashes.lost_toi += [n for n, toi in zip(saved.ids, saved.toi, strict=True) if toi]
                clashes.n_lost += int(saved.dug.sum())
            continue
        # Against a withdrawn revision, its own results count as taken back, and not as mine.
        base = began_from if began_from in lineage.withdrawn else lineage.common_base(head, seen)
        began = spec_at(base) if base else None
        at_first = _readable(began) if began else None
        found = join(at_first, saved, mine, mine_stands=mine_stands)
        clashes.rankings_clash |= found.rankings_clash
        clashes.disputes += found.disputes
        clashes.lost_toi += [name for name, result in found.lost.items() if result in TOI_RESULTS]
        clashes.n_lost += len(found.lost)
        carried = theirs if found.carries_saved else spec
        is_vouched_for = theirs.choices.whole_list and spec.choices.whole_list
        other = spec if found.carries_saved else theirs
        carried = with_papers_of_both(carried, mine=spec, theirs=theirs, base=began)
        spec = _with_results(carried, found.results, is_vouched_for=is_vouched_for)
        spec = with_finds_of(spec, other, None if at_first is None else began)
        n_joined += len(found.results)
        joined = uploaded.dig_file(spec)
        now = joined.digs
        clashes.lost_safeguards += uploaded.dig_file(theirs).safeguards.lost_in(joined.safeguards)
        clashes.n_lost += _n_not_taken(found.results, now)
        if len(now) != len(saved):
            clashes.sizes = len(saved), len(now)
        seen.append(head)
    return spec, clashes, n_joined


def _n_not_taken(results: dict[str, str], joined: DigList) -> int:
    """A file of results cannot undo all that a list says, such as its mark on a seed."""
    held = dict(zip(joined.ids, joined.results().tolist(), strict=True)) if results else {}
    return sum(held[name] != result for name, result in results.items())


def _readable(spec: ListSpec) -> DigList | None:
    """An earlier version may have read what this one refuses to guess at."""
    with suppress(InputError):
        return uploaded.dig_file(spec).digs
    return None


def _with_files(spec: ListSpec) -> ListSpec:
    if spec.files:
        return spec
    example = example_dig_list()
    return replace(spec, files=(uploads.store(example.name, io.BytesIO(example.content)),))


def _with_results(spec: ListSpec, results: dict[str, str], *, is_vouched_for: bool) -> ListSpec:
    """As one more file of results. The files that they came from stay in their own revision."""
    if not results:
        return spec
    as_text = [f"'{name}" for name in results]  # so that 1.10 is never taken for 1.1
    table = to_csv({"id": as_text, "result": [*results.values()]})
    longer = spec.with_results(uploads.store("joined results.csv", io.BytesIO(table)))
    told = FileChoices(on_conflict={EVERY_CONFLICT: "later"})
    choices = longer.choices.with_file(len(spec.files), told)
    return replace(longer, choices=replace(choices, whole_list=is_vouched_for))


def joins_after_a_merge(project: Project) -> list[tuple[Entry, dict[str, bytes]]]:
    """A revision for each unit whose copies went different ways, but agree, with its files.

    It depends only on what it joins, so every copy that merges the same two makes the same entry.
    """
    joins = []
    for unit in project.units:
        *others, last = heads = project.lineage(unit).heads
        if not others:
            continue
        with suppress(InputError):  # then the unit stays in conflict, for a person to settle
            spec = spec_of(project, project.find(Revision, last)[1])
            joined, clashes, _ = _joined_with(project, unit, spec, tuple(others), last, ())
            if clashes:
                continue
            revision, contents = revision_of(unit, joined)
            revision = structs.replace(revision, parents=heads, note="It joins the two copies.")
            parents = [project.find(Revision, head)[0] for head in heads]
            entry = Entry(
                id=hashlib.sha256(json.encode(revision)).hexdigest()[:32],
                step=1 + max(each.step for each in parents),
                at=max(each.at for each in parents),
                author=_JOINER,
                signed_in=True,
                event=revision,
            )
            if all(each.id != entry.id for each in project.entries):  # or it was withdrawn
                joins.append((entry, contents))
    return joins
