"""A claim in plain sentences. Nothing here knows more than the claim's own figures."""

from collections.abc import Sequence

from dss_core.display.blocks import Answer, Figure, Tone
from dss_core.display.phrases import count, percent, sentence
from dss_core.errors import name_all, name_some
from dss_core.stopdig.claim import LATE_SHARE, Claim
from dss_core.stopdig.dig_list import Doubt
from dss_core.stopdig.show import controls
from dss_core.stopdig.tail import MIN_TOI

SCOPE = "The claim covers the detected anomalies on this list only, not what the survey missed."
_BY_RANKS = (
    "The confidence rests on the TOI still in the ground ranking like those already found, with "
    "some allowance for stragglers; no ranking can reveal a munition type that looks like clutter."
)
_MOSTLY_UNDUG = 0.05  # below this confidence, more finds are to be expected
_DOUBTS: dict[Doubt, str] = {
    "nothing left": "leaves nothing ranked to dig",
    "ends near the stop point": "ends at or near its stop point",
    "ranks missing": "has ranks missing",
}


def answer(claim: Claim, notes: Sequence[str] = ()) -> Answer:
    return Answer(
        title=title(claim),
        text=headline(claim),
        tone=_tone(claim),
        figures=[*_plan_figures(claim), found(claim)],
        warnings=warnings(claim),
        notes=[*_analyst_stop(claim), *_vouching(claim), *_basis(claim), *notes, SCOPE],
    )


def summary(claim: Claim) -> str:
    return " ".join(
        [headline(claim), *warnings(claim), *_vouching(claim), *_coverage(claim), SCOPE]
    )


def title(claim: Claim) -> str:
    if claim.decision == "no verdict":
        return "No verdict yet"
    if claim.decision == "continue":
        is_withheld = _is_past_the_proposal(claim) or (
            claim.foreign_types and not claim.additional_digs
        )
        return "The stop is withheld" if is_withheld else "Keep digging"
    if claim.is_all_dug:
        return "Every anomaly is dug"
    if claim.n_failing:
        return "The model allows stopping; the checklist is not complete"
    return "Digging may stop"


def confidence(claim: Claim) -> str:
    if "controls" in claim.unmet:
        return "unconfirmed"
    return "no verdict" if claim.confidence_now is None else percent(claim.confidence_now)


def headline(claim: Claim) -> str:
    if claim.confidence_now is None or claim.decision == "no verdict":
        return why_no_verdict(claim)
    if claim.is_all_dug:
        return "Nothing on this list is left to dig."
    if "controls" in claim.unmet:
        return _unconfirmed(claim)
    now = f"Confidence that {claim.goal} is {percent(claim.confidence_now)}"
    wanted = percent(claim.confidence_required)
    more_digs = count(claim.additional_digs or 0, "more dig")
    if claim.decision == "stop":
        text = f"{now}, which meets the {wanted} required."
        if owed := claim.n_digs_left or claim.n_next_digs:
            text += f" The checklist asks for {count(owed, 'more dig')}."
        return text
    if claim.foreign_types and not claim.additional_digs:
        return f"{now}, but the ranking did not look for {name_some(claim.foreign_types)}."
    if not claim.additional_digs:
        return f"{now}, but a new validation sample must be drawn and dug, with a new key."
    if claim.confidence_now >= claim.confidence_required:
        return f"{now}, but {more_digs} must be made regardless."
    if claim.synthetic and claim.confidence_now < _MOSTLY_UNDUG:
        return (
            f"{now}. The synthetic seeds propose {more_digs}, to rank {claim.dig_to_rank or 0:,}, "
            f"to meet the {wanted} required. The finds on the way may move that."
        )
    return (
        f"{now}. {more_digs}, to rank {claim.dig_to_rank or 0:,}, would meet the {wanted} "
        "required, provided that no further TOI turns up."
    )


def _is_past_the_proposal(claim: Claim) -> bool:
    """Of synthetic seeds that nothing has confirmed: whether they would otherwise allow a stop."""
    return "controls" in claim.unmet and not {*claim.unmet} - {"controls", "library", "validation"}


def _unconfirmed(claim: Claim) -> str:
    more_digs = count(claim.additional_digs or 0, "more dig")
    if _is_past_the_proposal(claim):
        return (
            "Digging has reached the proposed stop, but real items have not confirmed the "
            "synthetic seeds, so no confidence is claimed. Unless they do, the whole list must be "
            f"dug: {more_digs}."
        )
    return (
        f"The synthetic seeds propose {more_digs}, to rank {claim.dig_to_rank or 0:,}, to meet the "
        f"{percent(claim.confidence_required)} required. No confidence is claimed until real "
        "items confirm them, and the finds on the way may move that rank."
    )


def why_no_verdict(claim: Claim) -> str:
    if "open question" in claim.doubts:
        return "A question about these files is open. Answer it on the Stop-dig page."
    if claim.doubts:
        return (
            f"This file {' and '.join(_DOUBTS[doubt] for doubt in claim.doubts)}. It may be only "
            "the dug part of a list, or hold predictions, or zeros that stand for blanks. Confirm "
            "that it is the whole list and that these are dig results, or give the number of "
            "anomalies."
        )
    if claim.seeds_refuted:
        return f"The finds rank far worse than the synthetic seeds. {too_few_finds(claim)} Dig on."
    return f"{too_few_finds(claim)} Dig further, or use random sampling, which needs no model."


def too_few_finds(claim: Claim) -> str:
    n, what = claim.n_ranked_munitions, "munition" if claim.n_seeds else "TOI"
    if n is None:
        return f"Fewer than {MIN_TOI} TOI have been found among the ranked digs."
    if n == 0:
        found = f"No {what} has"
    elif n == 1:
        found = f"Only 1 {what} has"
    else:
        found = f"Only {n} {'munitions' if claim.n_seeds else 'TOI'} have"
    text = f"{found} been found among the ranked digs, and the model needs at least {MIN_TOI}."
    return f"{text} Seeds do not count, as they may be easier to find." if claim.n_seeds else text


def warnings(claim: Claim) -> list[str]:
    lines = []
    if claim.unresolved:
        verb = "does" if len(claim.unresolved) == 1 else "do"
        lines.append(
            f"{count(len(claim.unresolved), 'hole')} {verb} not explain the sounding: "
            f"{name_some(claim.unresolved)}. There is no stop until each is dug again, or "
            "explained with a reason. They head the next digs."
        )
    if claim.controls and claim.controls.lack:
        lines += filter(
            None, [claim.controls.scale_doubt, controls.what_is_lacking(claim.controls)]
        )
    if claim.foreign_types:
        lines.append(
            f"The digs found {name_some(claim.foreign_types)}, which the library lacks. There is "
            "no stop until that is added and the list is ranked again, or the analyst gives a "
            "reason."
        )
    if claim.sample and claim.sample.toi_ids:
        lines.append(
            f"The validation sample found TOI at {name_some(claim.sample.toi_ids)}, which "
            "overturns the verdict. Dig on, then draw a new sample with a new key."
        )
    if claim.deep_find_rank is not None:
        lines.append(
            f"The TOI at rank {claim.deep_find_rank:,} rejects the stop point at rank "
            f"{claim.stop_rank:,}. Digging must go at least that far."
        )
    lines += _finds_lag(claim)
    if claim.n_gaps:
        lines.append(
            f"{count(claim.n_gaps, 'gap')} before rank {claim.stop_rank:,}: an anomaly with no "
            "result is unknown, not clutter. Gaps lower the confidence and head the next digs."
        )
    return lines


def found(claim: Claim) -> Figure:
    parts = [f"in {claim.n_dug:,} of {claim.n_anomalies:,} anomalies"]
    if claim.n_seeds:
        parts.append(f"{count(claim.n_seeds, 'seed')} among them")
    if claim.n_empty:
        parts.append(f"{count(claim.n_empty, 'empty hole')}")
    return Figure("TOI found", f"{claim.n_toi:,}", "; ".join(parts))


def digs_left(claim: Claim) -> list[Figure]:
    """No figure where there is no verdict, or where an older claim did not record it."""
    if claim.n_digs_left is None or claim.additional_digs is None:
        return []
    note = f"costing {claim.n_digs_left * claim.cost_per_dig:,.0f}"
    if for_checklist := claim.n_digs_left - claim.additional_digs:
        note += f"; {for_checklist:,} are for the checklist alone"
    return [Figure("Digs left", f"{claim.n_digs_left:,}", note)]


def sampling(claim: Claim) -> str:
    if (sample := claim.sample) is None:
        return "No validation sample has been drawn, so there is no assumption-free bound."
    parts = [
        f"Of {sample.n_drawn:,} anomalies drawn at random from the {sample.pool:,} after rank "
        f"{sample.after_rank:,}, {sample.n_clean:,} are dug and clean"
    ]
    if sample.toi_ids:
        parts.append(f"TOI turned up at {name_some(sample.toi_ids)}")
    if n_empty := sample.n_drawn - sample.n_clean - sample.n_unknown - len(sample.toi_ids):
        parts.append(f"{n_empty:,} found nothing, and each of those brought in another")
    if sample.n_unknown:
        parts.append(f"the {sample.n_unknown:,} with no result count as TOI")
    return (
        f"{'; '.join(parts)}. With {percent(claim.confidence_required)} confidence, at most "
        f"{sample.most_left:,} TOI remain after that rank."
    )


def _tone(claim: Claim) -> Tone:
    if (
        claim.unresolved
        or claim.deep_find_rank is not None
        or (claim.sample and claim.sample.toi_ids)
    ):
        return "bad"
    if claim.decision == "no verdict":
        return "caution" if claim.doubts else "neutral"
    return "good" if claim.is_met else "caution"


def _plan_figures(claim: Claim) -> list[Figure]:
    if claim.additional_digs is None or claim.dig_to_rank is None:
        return []
    return [
        Figure("Confidence now", sentence(confidence(claim)), f"that {claim.goal}"),
        *digs_left(claim),
        Figure("Dig to rank", f"{claim.dig_to_rank:,}", f"now at rank {claim.stop_rank:,}"),
    ]


def _analyst_stop(claim: Claim) -> list[str]:
    if (stop := claim.analyst_stop) is None:
        return []
    where = f"At the analyst's own stop point, rank {stop.rank:,},"
    if stop.confidence is None:
        return [f"{where} there are too few finds for a confidence."]
    if stop.confidence == 0 and stop.n_later_toi:
        return [f"{where} the goal was not met: {stop.n_later_toi:,} TOI turned up after it."]
    provided = ["real items confirm the seeds"] if "controls" in claim.unmet else []
    if stop.rank > claim.stop_rank:
        as_foreseen = "find what the seeds foresee" if claim.synthetic else "find no more TOI"
        provided.append(f"the digs up to it {as_foreseen}")
    if not provided:
        return [f"{where} the confidence is {percent(stop.confidence)}."]
    return [f"{where} the confidence would be {percent(stop.confidence)} if {name_all(provided)}."]


def _basis(claim: Claim) -> list[str]:
    if claim.confidence_now is None or claim.is_all_dug:
        return []
    return _coverage(claim) or [_BY_RANKS]


def _coverage(claim: Claim) -> list[str]:
    if claim.synthetic is None:
        return []
    return [
        f"The confidence rests on {claim.synthetic.basis}. It does not cover a deeper munition, "
        "or another type that is as small as the clutter.",
        *(
            [controls.statement(claim.controls)]
            if claim.controls and not claim.controls.lack
            else []
        ),
    ]


def _finds_lag(claim: Claim) -> list[str]:
    """Said once the finds have at least doubled the chance of failing that the seeds give."""
    seeds, now = claim.synthetic, claim.confidence_now
    if seeds is None or now is None or "controls" in claim.unmet:
        return []
    late = {"munition": seeds.n_late_munitions, "planted seed": seeds.n_late_seeds}
    alone = seeds.confidence_by_them_alone
    if not any(late.values()) or (1 - now) * alone < 2 * (1 - alone) * now or now == alone:
        return []
    which = " and ".join(count(n, noun) for noun, n in late.items() if n)
    return [
        f"The finds rank worse than the synthetic seeds: {which} lay behind "
        f"{1 - LATE_SHARE:.0%} of them, where {LATE_SHARE * claim.n_toi:.1f} were expected. That "
        f"lowers the confidence from {percent(alone)}."
    ]


def _vouching(claim: Claim) -> list[str]:
    if claim.stated_anomalies is not None:
        return [f"The user gave the number of anomalies as {claim.stated_anomalies:,}."]
    if claim.whole_list:
        return ["The user confirmed that this is the whole list, and that these are dig results."]
    return []
