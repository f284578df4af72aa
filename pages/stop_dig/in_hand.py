"""The list that this tab has open, with all that belongs to it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from dss_core.errors import InputError
from dss_core.projects import store, units
from dss_core.projects.history import Project, Revision
from dss_core.projects.papers import of_one_survey
from dss_core.projects.rankings import is_record_of
from dss_core.stopdig import uploaded
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.settings import ValidationDraw
from dss_core.stopdig.uploaded import ListSpec
from dss_core.survey.formats.record import read_record
from pages._ui.saving import actor
from pages._ui.state import Store
from pages._ui.undo import Undo


@dataclass(frozen=True)
class OpenUnit:
    """The revision that the list began from."""

    project_id: str
    project_name: str
    name: str
    revision_id: str
    number: int
    spec: ListSpec


@dataclass(frozen=True)
class InHand:
    spec: ListSpec = field(default_factory=ListSpec)
    unit: OpenUnit | None = None
    draw: ValidationDraw | None = None

    @classmethod
    def of_revision(cls, project: Project, revision_id: str) -> "InHand":
        _, revision = project.find(Revision, revision_id)
        request = units.request_for(project, revision)
        unit = OpenUnit(
            project_id=project.id,
            project_name=project.name,
            name=revision.unit,
            revision_id=revision_id,
            number=project.lineage(revision.unit).number(revision_id),
            spec=request.spec,
        )
        return cls(request.spec, unit, request.settings.validation)

    @property
    def is_unsaved(self) -> bool:
        return bool(self.spec.files) and (self.unit is None or self.unit.spec != self.spec)

    def is_of(self, project_id: str | None, unit: str) -> bool:
        return self.unit is not None and (self.unit.project_id, self.unit.name) == (
            project_id,
            unit,
        )

    def changed_to(self, spec: ListSpec) -> "InHand":
        """Another list starts afresh, unless it is a later copy of the opened unit's."""
        if spec.list_key == self.spec.list_key:
            return replace(self, spec=spec)
        if self.unit and spec.files:
            with suppress(InputError):
                before, after = (uploaded.dig_file(each).digs for each in (self.unit.spec, spec))
                if len(before) == len(after) and of_one_survey(self.unit.spec, spec):
                    return replace(self, spec=self._with_my_papers(spec, after))
        return InHand(spec)

    def ranked_again(self, spec: ListSpec) -> "InHand":
        """A new ranking of the same soundings. A draw of this tab's own was from the old order."""
        return replace(self, spec=spec, draw=self.draw if self.unit else None)

    def _with_my_papers(self, copy: ListSpec, digs: DigList) -> ListSpec:
        """The record stays only with the order that it describes."""
        mine, said = self.spec, self.spec.choices
        is_as_ranked = mine.ranking and is_record_of(read_record(mine.ranking.source()), digs)
        return replace(
            copy,
            choices=replace(
                copy.choices,
                excused_types=said.excused_types,
                corrections=said.corrections,
                explained_holes=said.explained_holes,
            ),
            seeds_failed_before=mine.seeds_failed_before,
            register=mine.register,
            ranking=mine.ranking if is_as_ranked else None,
        )


IN_HAND = Store("list-in-hand", InHand)
UNDO = Undo(IN_HAND)


def in_hand(data: object) -> InHand:
    """The unit is named as its project is now, and forgotten if this user may not open that."""
    held = IN_HAND.read(data) or InHand()
    if held.unit is None:
        return held
    name = store.name_of(actor(), held.unit.project_id)
    return replace(held, unit=replace(held.unit, project_name=name) if name else None)


def offer_undo(replaced: InHand) -> None:
    if replaced.is_unsaved:
        name = replaced.unit.name if replaced.unit else replaced.spec.files[0].name
        UNDO.offer(replaced, f"{name} was open here, and was not saved.")
