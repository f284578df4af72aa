"""Rehearsals as an answer, a table and a chart."""

import numpy as np

from dss_core.display.blocks import (
    GREY,
    PALETTE,
    RED,
    Answer,
    Axis,
    Block,
    Chart,
    Figure,
    Listing,
    Series,
)
from dss_core.display.phrases import count, money, percent, rate
from dss_core.forecast.performance import Digs
from dss_core.forecast.proof import USUAL
from dss_core.forecast.scenario import IDEAL
from dss_core.forecast.show.summary import against_digging_all, stand_ins
from dss_core.rehearsal.outcome import SHARE_OF_DIGS, Outcome

AIMS = {
    "to_be_sure": "Be sure, with the checklist",
    "to_verdict": "Be sure, by the verdict alone",
    "to_last_toi": "Reach the last TOI",
}
_AGREEMENT = {
    "agree": f"which agrees to within {SHARE_OF_DIGS:.0%}",
    "unsure": "but these are too few projects to judge it by",
    "optimistic": "which is optimistic",
    "pessimistic": "which is pessimistic",
}


def blocks(outcome: Outcome) -> list[Block]:
    return [answer(outcome), costs(outcome), spread(outcome)]


def answer(outcome: Outcome) -> Answer:
    digs, n = outcome.to_be_sure, len(outcome.projects)
    saving, (low, high) = outcome.scenario.cost_of_digging_all - digs.cost, outcome.miss_interval
    is_overstated = low > 1 - USUAL.confidence
    title = "Classification pays here" if saving > 0 else "Classification does not pay here"
    survey = "an ideal survey" if outcome.scenario.imperfections == IDEAL else "field-like surveys"
    return Answer(
        "The confidence does not hold here" if is_overstated else title,
        f"Over {count(n, 'simulated project')}, being {percent(USUAL.confidence)} sure took "
        f"{digs.mean:,.0f} digs of {outcome.scenario.n_anomalies:,} on average, which costs "
        f"{against_digging_all(saving)}. The forecast is {outcome.forecast.proof.digs.mean:,.0f} "
        f"digs, {_AGREEMENT[outcome.agreement]}.",
        "bad" if is_overstated else "good" if saving > 0 else "caution",
        figures=[
            Figure("Digs to be sure", f"{digs.mean:,.0f}", _range(outcome, "to_be_sure")),
            Figure(
                "Cost", money(digs.cost), f"against {money(outcome.scenario.cost_of_digging_all)}"
            ),
            Figure("Digs to the last TOI", f"{outcome.digs('to_last_toi').mean():,.0f}"),
            Figure(
                "Left a TOI",
                f"{outcome.n_missed} of {n}",
                f"{rate(low)} to {rate(high)} of projects",
            ),
        ],
        notes=[
            "Each project is ranked by the classifier and dug as Stop-dig asks, with "
            f"{USUAL.clean_digs} clean digs past the last TOI and {USUAL.validation_digs} "
            "validation digs. Every TOI is taken to have been detected.",
            f"A simulation of {survey}{stand_ins(outcome.scenario)}.",
        ],
    )


def _range(outcome: Outcome, aim: str) -> str:
    digs = outcome.digs(aim)
    return f"{digs.min():,.0f} to {digs.max():,.0f}"


def costs(outcome: Outcome) -> Listing:
    rows = []
    for aim, title in AIMS.items():
        each = outcome.digs(aim)
        digs = Digs.over(each, outcome.scenario)
        error = f" ± {each.std(ddof=1) / np.sqrt(len(each)):,.0f}" if len(each) > 1 else ""
        rows.append([title, f"{digs.mean:,.0f}{error}", _range(outcome, aim), money(digs.cost)])
    everything = [
        "Dig everything",
        f"{outcome.scenario.n_anomalies:,}",
        "",
        money(outcome.scenario.cost_of_digging_all),
    ]
    return Listing(
        "Digs and cost",
        ["Aim", "Mean digs", "Fewest to most", "Mean cost"],
        [*rows, everything],
        "With the mean's standard error. Classifying adds a cued measurement of each anomaly.",
    )


def spread(outcome: Outcome) -> Chart:
    order = np.argsort(outcome.digs("to_be_sure"), kind="stable")
    places, has_missed = 1 + np.arange(len(order)), outcome.digs("n_toi_left")[order] > 0
    series = [
        Series(
            "dashed", "Dig everything", places[[0, -1]], [outcome.scenario.n_anomalies] * 2, GREY
        )
    ]
    for (aim, title), color in zip(AIMS.items(), PALETTE, strict=False):
        digs = outcome.digs(aim)[order]
        labels = [f"cost {money(Digs.over(each, outcome.scenario).cost)}" for each in digs[:, None]]
        series.append(Series("points", title, places, digs, color, labels=labels))
    if has_missed.any():
        sure = outcome.digs("to_be_sure")[order][has_missed]
        series.append(Series("marker", "Left a TOI", places[has_missed], sure, RED, symbol="x"))
    digs_axis = Axis("Digs", limits=(0, 1.05 * outcome.scenario.n_anomalies))
    return Chart("Each project", Axis("Project, from the cheapest"), digs_axis, series)
