"""Digging a list whose truth is known, just as the Stop-dig page asks."""

from dataclasses import dataclass, replace

import numpy as np

from dss_core.stopdig.assessment import assess
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.settings import StopSettings, ValidationDraw


@dataclass(frozen=True)
class Dug:
    """Numbers of digs, with the training and cannot-analyze ones among them."""

    to_last_toi: int  # if the list were dug in order
    to_verdict: int  # until the verdict first said to stop
    to_be_sure: int  # until the checklist was met as well
    n_toi_left: int


def dig_until_sure(truth: DigList, settings: StopSettings) -> Dug:
    """Dig the next digs until there are none, then a validation sample, and so on until a stop."""
    is_dug, to_verdict, n_samples = np.zeros(len(truth), bool), None, 0
    while not is_dug.all():
        so_far = truth.knowing_only(is_dug)
        result = assess(so_far, settings)
        if to_verdict is None and result.claim.decision == "stop":
            to_verdict = result.claim.n_dug
        if result.claim.is_met:
            break
        if len(result.next_digs):
            is_dug[result.next_digs] = True
        elif result.validation and result.validation.n_unknown:
            is_dug[result.validation.sample] = True
        elif len(so_far.gaps):
            is_dug[so_far.gaps] = True
        else:
            n_samples += 1
            draw = ValidationDraw(str(n_samples), result.claim.stop_rank, settings.validation_digs)
            settings = replace(settings, validation=draw)
    return Dug(
        to_last_toi=int(np.flatnonzero(truth.toi)[-1]) + 1,
        to_verdict=int(is_dug.sum()) if to_verdict is None else to_verdict,
        to_be_sure=int(is_dug.sum()),
        n_toi_left=int(np.sum(truth.toi & ~is_dug)),
    )
