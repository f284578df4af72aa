"""An assessment as an answer and tables."""

from dss_core.display.blocks import Answer, Listing
from dss_core.display.phrases import count, percent, sentence
from dss_core.stopdig.assessment import Assessment, Published
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.formats.sheets import reasons_to_dig
from dss_core.stopdig.rule import Plan
from dss_core.stopdig.show import wording

_AGREEMENT = 0.05  # of the verdict's rank


def answer(result: Assessment) -> Answer:
    return wording.answer(result.claim, _assumptions(result))


def next_digs(digs: DigList, result: Assessment, most: int) -> Listing | None:
    entries = result.next_digs
    if not len(entries):
        return None
    rows = [
        [digs.ids[entry], str(digs.rank[entry]) if digs.ranked[entry] else "", reason]
        for entry, reason in zip(entries[:most], reasons_to_dig(digs, result), strict=False)
    ]
    caption = f"The first {most:,} of {len(entries):,}." if len(entries) > most else ""
    return Listing("Next digs", ["ID", "Rank", "Why"], rows, caption)


def goals(result: Assessment) -> Listing | None:
    if result.verdict is None:
        return None
    rows = [
        [
            sentence(plan.goal),
            percent(plan.confidence_now),
            f"{plan.additional_digs:,}",
            f"{result.cost(plan):,.0f}",
        ]
        for plan in (result.verdict.plan, *result.verdict.other_goals)
    ]
    return Listing(
        "What each goal costs",
        ["Goal", "Confidence now", "More digs", "Cost"],
        rows,
        f"To reach {percent(result.settings.confidence)} confidence, at "
        f"{result.settings.cost_per_dig:,g} a dig, if no further TOI turns up. The checklist's "
        "digs are not counted. Yours comes first.",
    )


def published(result: Assessment) -> Listing:
    return Listing(
        "The published tests",
        ["Binormal fit", "a", "b", "Correlation", "Test 1 rank", "Test 2 rank"],
        [_published_row(entry) for entry in (result.by_runs, result.by_order_statistics)],
        f"{comparison(result)} They come from SERDP MR-2226 and do not give the verdict.",
    )


def sampling(result: Assessment) -> Listing:
    return Listing(
        "Random sampling, with no model",
        ["To show at most this many TOI left", "Clean random digs", "Cost"],
        [
            [f"{left:,}", f"{size:,}", f"{size * result.settings.cost_per_dig:,.0f}"]
            for left, size in result.sample_sizes
        ],
        wording.sampling(result.claim),
    )


def sensitivity(result: Assessment) -> Listing | None:
    if (verdict := result.verdict) is None:
        return None
    cases = {
        "As claimed": verdict.plan,
        "If 1 to 3% of the TOI are outliers": verdict.with_outliers,
        "Counting seeds": verdict.with_seeds if verdict.without_seeds else None,
        "Without seeds": verdict.without_seeds,
        "Without training and cannot-analyze digs": verdict.as_labelled,
        "By the synthetic seeds alone": verdict.by_synthetic_seeds,
        "By the ranks alone": verdict.by_ranks,
    }
    rows = [
        [case, percent(plan.confidence_now), f"{plan.additional_digs:,}"]
        for case, plan in cases.items()
        if plan
    ]
    return Listing("Sensitivity to the assumptions", ["Case", "Confidence", "More digs"], rows)


def comparison(result: Assessment) -> str:
    """How the published tests, fitted by runs, relate to the verdict."""
    if result.by_runs.ranks is None:
        return f"The published tests are withheld: {result.by_runs.tests.withheld}."
    theirs, ours = max(result.by_runs.ranks), result.claim.dig_to_rank
    opening = f"The published tests ask for rank {theirs:,}"
    if ours is None:
        return f"{opening}, but without a verdict they cannot be relied on."
    if not result.claim.additional_digs and theirs <= ours:
        return f"{opening}, and digging has reached rank {ours:,}."
    if abs(theirs - ours) <= _AGREEMENT * ours:
        return f"{opening}, close to the verdict's {ours:,}."
    if theirs < ours:
        return (
            f"{opening}, short of the verdict's {ours:,}, because they assume that everything "
            "undug is clutter and then fit their curve to that assumption."
        )
    return (
        f"{opening}, beyond the verdict's {ours:,}, because they extrapolate one fitted curve and "
        "its band, which few late finds leave poorly determined."
    )


def _assumptions(result: Assessment) -> list[str]:
    verdict = result.verdict
    if verdict is None or result.claim.is_all_dug or "controls" in result.claim.unmet:
        return []
    lines = [
        f"If 1 to 3% of this site's TOI are outliers, it is {_in_short(verdict.with_outliers)}.",
    ]
    if verdict.without_seeds:
        lines.append(
            f"Counting seeds it is {_in_short(verdict.with_seeds)}; without them, "
            f"{_in_short(verdict.without_seeds)}. The more cautious figure decides."
        )
    if verdict.as_labelled and verdict.as_labelled != verdict.plan:
        lines.append(
            "Training and cannot-analyze digs that have a rank or a score count at that place. "
            f"Left out, they would make it {_in_short(verdict.as_labelled)}."
        )
    return lines


def _in_short(plan: Plan) -> str:
    digs = count(plan.additional_digs, "more dig") if plan.additional_digs else "no more digs"
    return f"{percent(plan.confidence_now)}, with {digs} needed"


def _published_row(entry: Published) -> list[str]:
    fit = entry.tests.fit
    if not fit.exists:
        return [f"By {fit.method}", "no fit", "no fit", "", "withheld", "withheld"]
    a, b, covariance = fit.estimate()
    spread_a, spread_b = covariance.diagonal() ** 0.5
    ranks = [f"{rank:,}" for rank in entry.ranks] if entry.ranks else ["withheld", "withheld"]
    return [
        f"By {fit.method}",
        f"{a:.2f} ± {spread_a:.2f}",
        f"{b:.2f} ± {spread_b:.2f}",
        f"{entry.tests.correlation:.3f}",
        *ranks,
    ]
