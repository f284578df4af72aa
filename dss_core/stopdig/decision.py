"""Whether digging may stop. Pages, commands, rehearsals and the calibration all ask here."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from dss_core.stopdig.controls import Controls, controls_of
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.extent import doubts_about
from dss_core.stopdig.queue import DigQueue
from dss_core.stopdig.rule import Plan, StoppingRule
from dss_core.stopdig.sampling import ValidationResult, validation_result
from dss_core.stopdig.settings import StopSettings

Decision = Literal["stop", "continue", "no verdict"]
Condition = Literal[
    "confidence", "controls", "holes", "required digs", "finds reached", "clean run", "validation",
    "library",
]  # fmt: skip


@dataclass(frozen=True)
class Decided:
    decision: Decision
    unmet: tuple[Condition, ...]
    rule: StoppingRule
    plan: Plan | None  # as the model has it, whatever the controls say; None with no verdict
    controls: Controls | None  # None where the list has no synthetic seeds, or nothing is left
    validation: ValidationResult | None

    @property
    def digs(self) -> DigList:
        """With the validation sample marked."""
        return self.rule.queue.digs

    @property
    def is_confirmed(self) -> bool:
        return "controls" not in self.unmet

    def as_claimed(self, plan: Plan) -> Plan:
        """Unconfirmed seeds give no confidence. Past their proposal, all that is left is owed."""
        if self.is_confirmed:
            return plan
        queue, plan = self.rule.queue, replace(plan, confidence_now=0.0)
        if plan.additional_digs:
            return plan
        last_rank = self.digs.rank_at(len(self.digs))
        return replace(plan, dig_to_rank=last_rank, additional_digs=len(queue.entries))


def decide(digs: DigList, settings: StopSettings) -> Decided:
    """The conditions of docs/methods-stop-dig.md, in its order. The checklist comes on top."""
    digs, validation = _with_its_sample(digs, settings)
    rule = StoppingRule(digs, least_length=_length_past_the_sample(digs, validation, settings))
    controls = None
    if digs.synthetic_share is not None and not digs.dug[digs.ranked].all():
        controls = controls_of(
            digs.real_items, smallest_types=digs.smallest_types, scale_doubt=digs.scale_doubt
        )
    if digs.doubts or not rule.exists:
        return Decided("no verdict", (), rule, None, controls, validation)

    plan = rule.plan(settings.goal, settings.confidence)
    sample_found_a_toi = validation is not None and bool(validation.toi_ids)
    conditions: dict[Condition, bool] = {
        "confidence": plan.confidence_now >= settings.confidence,
        "controls": controls is None or controls.lack is None,
        "holes": not digs.unresolved,
        "required digs": not rule.queue.owes_a_dig,
        "finds reached": not rule.has_a_find_beyond(),
        "clean run": not rule.lacks_a_clean_run,
        "validation": digs.is_all_dug or not sample_found_a_toi,
        "library": digs.is_all_dug or not digs.foreign_finds,
    }
    unmet = tuple(name for name, is_met in conditions.items() if not is_met)
    return Decided("continue" if unmet else "stop", unmet, rule, plan, controls, validation)


def _with_its_sample(
    digs: DigList, settings: StopSettings
) -> tuple[DigList, ValidationResult | None]:
    """Validation digs lie beyond the stop point on purpose, so they raise no doubt of the file."""
    if settings.validation is None:
        return digs, None
    validation = validation_result(digs, settings.validation, settings.confidence)
    sampled = np.isin(np.arange(len(digs)), validation.sample)
    standing = ("open question", *doubts_about(digs.knowing_only(~sampled))) if digs.doubts else ()
    doubts = tuple(doubt for doubt in digs.doubts if doubt in standing)
    return replace(digs, sampled=sampled, doubts=doubts), validation


def _length_past_the_sample(
    digs: DigList, validation: ValidationResult | None, settings: StopSettings
) -> int:
    """A TOI in the sample overturns the stop point: a whole clean run must follow that TOI."""
    if validation is None or not len(finds := validation.sample[digs.toi[validation.sample]]):
        return 0
    return DigQueue(digs).length_with_clean_run(settings.clean_digs, after=int(finds[-1]) + 1)
