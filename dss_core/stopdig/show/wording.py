"""An assessment in plain sentences."""

from dss_core.display.phrases import count, percent
from dss_core.errors import name_some
from dss_core.stopdig.assessment import Assessment
from dss_core.stopdig.outlook import Plan

SCOPE = "The claim covers the detected anomalies on this list only, not what the survey missed."
BASIS = (
    "The confidence rests on the TOI still in the ground ranking like those already found, "
    "with some allowance for stragglers; no ranking can reveal a munition type that looks like "
    "clutter."
)


def title(result: Assessment) -> str:
    if result.counts.dug == result.counts.anomalies:
        return "Every anomaly in this file is dug"
    if result.decision == "stop" and result.n_failing:
        return "The model allows stopping; the checklist is not complete"
    return {"stop": "Digging may stop", "continue": "Keep digging", "no verdict": "No verdict yet"}[
        result.decision
    ]


def headline(result: Assessment) -> str:
    counts, wanted = result.counts, percent(result.settings.confidence)
    if result.verdict is None:
        return f"{result.no_verdict} Dig further, or use random sampling, which needs no model."
    plan = result.verdict.plan
    if counts.dug == counts.anomalies:
        return (
            "Nothing on this list is left to dig. If the file holds only "
            "the dug part of a longer list, assess the whole list instead."
        )
    now = f"Confidence that {plan.goal} is {percent(plan.confidence_now)}"
    if not plan.additional_digs:
        owed = f" The checklist asks for {count(len(result.next_digs), 'more dig')}."
        return f"{now}, which meets the {wanted} required.{owed * bool(len(result.next_digs))}"
    if plan.confidence_now >= result.settings.confidence:
        return f"{now}, but {count(plan.additional_digs, 'more dig')} must be made regardless."
    return (
        f"{now}. {count(plan.additional_digs, 'more dig')}, to rank {plan.dig_to_rank:,}, "
        f"would meet the {wanted} required, provided that no further TOI turns up."
    )


def warnings(result: Assessment) -> list[str]:
    counts, lines = result.counts, []
    if counts.deep_find_rank is not None:
        sampled = result.validation and result.validation.toi_ids
        lines.append(
            "The validation sample found a TOI, which overturns the verdict. "
            * bool(sampled)
            + f"The TOI at rank {counts.deep_find_rank:,} rejects the stop point at rank "
            f"{counts.front_rank:,}. Digging must go at least that far."
        )
    if counts.gaps:
        lines.append(
            f"{count(counts.gaps, 'gap')} before rank {counts.front_rank:,}: an anomaly with no "
            "result is unknown, not clutter. Gaps lower the confidence and head the next digs."
        )
    return lines


def in_short(plan: Plan) -> str:
    if not plan.additional_digs:
        return f"{percent(plan.confidence_now)}, with no more digs needed"
    return f"{percent(plan.confidence_now)}, with {count(plan.additional_digs, 'more dig')} needed"


def sensitivity(result: Assessment) -> list[str]:
    verdict = result.verdict
    if verdict is None or result.counts.dug == result.counts.anomalies:
        return []
    lines = [
        BASIS,
        f"If 1 to 3% of this site's TOI are outliers, it is {in_short(verdict.with_outliers)}.",
    ]
    if verdict.without_seeds:
        lines.append(
            f"Counting seeds it is {in_short(verdict.with_seeds)}; without them, "
            f"{in_short(verdict.without_seeds)}. The more cautious figure decides."
        )
    elif result.counts.seeds:
        lines.append(
            "It also rests on seeds: there are too few other TOI for a figure without them."
        )
    return lines


def comparison(result: Assessment) -> str:
    """How the published tests, fitted by runs, relate to the verdict."""
    ranks = result.by_runs.ranks
    if ranks is None:
        return f"The published tests are withheld: {result.by_runs.tests.withheld}."
    opening = f"The published tests ask for rank {max(ranks):,}"
    if result.verdict is None:
        return f"{opening}, but with so few TOI they cannot be relied on."
    asked, ours = max(*ranks, result.counts.front_rank), result.verdict.plan.dig_to_rank
    if abs(asked - ours) <= 0.05 * ours:
        return f"{opening}, which agrees with the verdict."
    if asked < ours:
        return (
            f"{opening}, short of the verdict's {ours:,}, because they assume that everything "
            "undug is clutter and then fit their curve to that assumption."
        )
    return (
        f"{opening}, beyond the verdict's {ours:,}, because they extrapolate one fitted curve and "
        "its band, which few late finds leave poorly determined."
    )


def sampling(result: Assessment) -> str:
    sample, level = result.validation, percent(result.settings.confidence)
    if sample is None:
        return "No validation sample has been drawn, so there is no assumption-free bound."
    opening = (
        f"Of {len(sample.sample):,} anomalies drawn at random from the {sample.pool:,} after rank "
        f"{sample.draw.after_rank:,}, {sample.n_clean:,} are dug and clean"
    )
    if sample.toi_ids:
        opening += f", and TOI turned up at {name_some(sample.toi_ids)}"
    if sample.n_unknown:
        opening += f"; the {sample.n_unknown:,} with no result count as TOI"
    bound = f"at most {sample.most_left:,} TOI remain after that rank"
    return f"{opening}. With {level} confidence, {bound}."
