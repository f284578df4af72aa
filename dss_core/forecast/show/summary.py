"""A forecast as an answer and tables."""

from collections.abc import Sequence

from dss_core.display.blocks import Answer, Figure, Listing, Marked, Tone
from dss_core.display.phrases import money, rounded
from dss_core.emi.library import FRAGMENTS_BASIS, find_item
from dss_core.errors import name_some
from dss_core.forecast.design import meets_goal
from dss_core.forecast.detection_depth import DETECTION_SNR
from dss_core.forecast.forecasting import Forecast
from dss_core.forecast.performance import Digs, counts
from dss_core.forecast.proof import USUAL
from dss_core.forecast.scenario import IDEAL, Scenario, ends
from dss_core.forecast.sweeps import Reach
from dss_core.forecast.typical import Ceiling

METHOD_NAMES = {"joint": "Joint linearisation", "linear": "Linear", "r6": "1/r⁶"}
RANKINGS = {"classifier": "the classifier", "L123": "the L123 match", "L1": "the L1 match"}
SURE = f"{USUAL.confidence:.0%} sure"
_PAYS_BELOW = 0.9  # of the cost of digging everything
_NEARLY_ALL = 0.95  # of the clutter


def answer(result: Forecast) -> Answer:
    scenario, proof, everything = result.scenario, result.proof, result.cost_of_digging_all
    last, (title, tone) = result.find_all, _judgement(result)
    text = (
        f"Expect about {proof.digs.mean:,.0f} digs of {result.n_anomalies:,} anomalies to be "
        f"{SURE} of all {counts(scenario)[0]:,} TOI, which costs "
        f"{against_digging_all(everything - proof.digs.cost)}."
    )
    figures = [
        Figure(
            "Digs to be sure", f"{proof.digs.mean:,.0f}", f"{_range(proof.digs)} at 9 sites in 10"
        ),
        Figure("Cost", money(proof.digs.cost), f"against {money(everything)} to dig all"),
        Figure("Digs to the last TOI", f"{last.mean:,.0f}", _range(last)),
        Figure("ROC area", f"{result.curve.area:.3f}", "1 is perfect; 0.5 is chance"),
    ]
    if not proof.holds:
        text = (
            f"Some of all {counts(scenario)[0]:,} TOI rank like clutter, with no sign of it among "
            f"the earlier digs. Stop-dig left one in the ground in {proof.missed_share:.0%} of "
            f"replays, so budget on digging all {result.n_anomalies:,} anomalies."
        )
        figures[:2] = [Figure("Cost", money(everything), "to dig all")]
    if result.is_provisional:
        title = f"Provisional: {title[0].lower()}{title[1:]}"
    return Answer(title, text, tone, figures, _warnings(result), [_basis(result), caveat(scenario)])


def _judgement(result: Forecast) -> tuple[str, Tone]:
    cost, everything = result.proof.digs.cost, result.cost_of_digging_all
    if result.too_deep:
        return "Some munitions lie too deep to detect", "bad"
    if not result.proof.holds:
        return "No early stop can be trusted here", "bad"
    if cost < _PAYS_BELOW * everything:
        return "Classification pays here", "good"
    if cost < everything:
        return "Classification barely pays here", "caution"
    return "Classification does not pay here", "bad"


def _warnings(result: Forecast) -> list[str]:
    method, warnings = result.scenario.method, []
    if result.too_deep:
        warnings.append(
            f"{name_some(result.too_deep)} can lie below the depth of detection. The figures "
            "here assume that every TOI is on the list."
        )
    if result.match and method != "joint":
        how = "leaves out" if method == "linear" else "only roughly allows for"
        warnings.append(
            f"The {METHOD_NAMES[method]} method {how} the error that comes from locating the "
            "objects, so it can be optimistic."
        )
    return warnings


def _basis(result: Forecast) -> str:
    ranking = RANKINGS[result.scenario.features]
    if result.match:
        first, last = result.match.features.first, dict.fromkeys(result.match.features.last)
        ranking += f" on channels {first} to {name_some([*last])}, which has no synthetic seeds"
    return (
        f"Ranked by {ranking}. The digs include the checklist's {USUAL.clean_digs} past the last "
        f"TOI and {USUAL.validation_digs} for validation."
    )


def _range(digs: Digs) -> str:
    return " to ".join(dict.fromkeys(f"{each:,.0f}" for each in (digs.low, digs.high)))


def caveat(scenario: Scenario) -> str:
    if scenario.features == "classifier" and scenario.imperfections != IDEAL:
        return f"A simulation of a field-like survey{stand_ins(scenario)}."
    worse = "Field results are usually worse."
    return f"A simulation of an ideal survey{stand_ins(scenario)}. {worse}"


def stand_ins(scenario: Scenario) -> str:
    """The inputs that are not the user's own, as the end of a sentence."""
    targets = (*scenario.toi, *scenario.clutter)
    own = {item.name for item in scenario.library}
    parts = []
    if isinstance(scenario.noise, str):
        parts.append("illustrative noise")
    if any(target.item not in own for target in targets):
        parts.append("approximate polarizabilities")
    if isinstance(scenario.sensor, str):
        parts.append("partly nominal sensor geometry")
    return f", with {name_some(parts)}" if parts else ""


def costs(result: Forecast) -> Listing:
    everything, prices, proof = result.cost_of_digging_all, result.scenario.costs, result.proof
    sure = f"Be {SURE}, with the checklist"

    def row(title: str, digs: Digs) -> list[str]:
        return [
            title,
            f"{digs.mean:,.0f}",
            _range(digs),
            money(digs.cost),
            money(everything - digs.cost),
        ]

    return Listing(
        "Digs and cost",
        ["Aim", "Digs", "At 9 sites in 10", "Cost", "Saving"],
        [
            row(sure, proof.digs) if proof.holds else [sure, "not possible", "", "", ""],
            row("Reach the last TOI", result.find_all),
            row("Find 99% of the TOI", result.find_most),
            ["Dig everything", f"{result.n_anomalies:,}", "", money(everything), "0"],
        ],
        f"At {prices.dig:,g} a dig. Classifying adds {prices.cued:,g} for a cued measurement of "
        "each anomaly.",
    )


def toi_estimated(scenario: Scenario) -> str:
    """For a scenario that was made from a survey."""
    n_toi, n_clutter = counts(scenario)
    return (
        f"The scenario has {n_toi:,} TOI, or {n_toi / (n_toi + n_clutter):.1%} of the anomalies. "
        "That is estimated from those that plainly match a munition; change it if you know better."
    )


def depths(result: Forecast, reaches: Sequence[Reach]) -> Listing:
    def verdict(reach: Reach) -> Marked:
        if (reach.classification_m or -1) < ends(reach.target.depth_m)[1]:
            return Marked("Too shallow", "bad")
        if result.proof.stop_fpf > _NEARLY_ALL:
            return Marked("By digging all", "caution")
        return Marked("Deep enough", "good")

    rows: list[list[str | Marked]] = [
        [
            str(reach.target),
            f"{ends(reach.target.depth_m)[1]:.2f}\N{NO-BREAK SPACE}m",
            f"{reach.detection_m:.2f}\N{NO-BREAK SPACE}m",
            "at no depth"
            if reach.classification_m is None
            else f"{reach.classification_m:.2f}\N{NO-BREAK SPACE}m",
            verdict(reach),
        ]
        for reach in reaches
    ]
    return Listing(
        "Depth reached",
        ["Munition", "Lies to", "Detected to", "Classified to", "Result"],
        rows,
        f"Detected: by the cued sensor, at {DETECTION_SNR} times its noise in the worst "
        "orientation. The survey that flags anomalies may not see as deep. Classified: "
        f"as deep as it may lie for this forecast's stop point to stay {SURE}.",
    )


def inputs(scenario: Scenario) -> Listing:
    sensor, noise = scenario.placed_sensor(), scenario.noise
    rows = [
        [f"{sensor.name} at {sensor.height_m:g} m", sensor.basis],
        [f"Noise: {noise}", "illustrative"] if isinstance(noise, str) else ["Noise", noise.basis],
    ]
    for name in dict.fromkeys(target.item for target in (*scenario.toi, *scenario.clutter)):
        item = find_item(name, scenario.library)
        rows.append([name, item.basis if item else FRAGMENTS_BASIS])
    return Listing(
        "What the inputs rest on", ["Input", "Basis"], rows, "Each can be replaced by your own."
    )


def ceiling(found: Sequence[Ceiling]) -> Listing:
    return Listing(
        "The physical ceiling",
        ["Munition", "Nearest clutter", "Depth", "d′", "2 looks", "4 looks"],
        [
            [
                str(each.toi),
                str(each.clutter),
                f"{each.depth_m:.2f}\N{NO-BREAK SPACE}m",
                *(rounded(each.d_prime * looks**0.5) for looks in (1, 2, 4)),
            ]
            for each in found
        ],
        "d′ for an ideal observer who knows the place and orientation exactly. No method can "
        "beat it; above 5, noise alone would hardly ever confuse the two. Repeated "
        "measurements (looks) add in d′².",
    )


def designs(ranked: Sequence[Forecast], depth_goal_m: float) -> Listing:
    def reach(design: Forecast) -> Marked:
        if meets_goal(design):
            return Marked("Yes", "good")
        return Marked("No: not detected" if design.too_deep else "No: TOI are left", "bad")

    rows: list[list[str | Marked]] = [
        [
            design.scenario.placed_sensor().name,
            f"{design.scenario.height_m:g} m",
            ranked_by(design.scenario),
            reach(design),
            *_digs_and_cost(design),
        ]
        for design in ranked[:10]
    ]
    meeting = sum(map(meets_goal, ranked))
    which = f"These are the {len(rows)} cheapest" if meeting else f"These {len(rows)} come nearest"
    return Listing(
        f"Designs that classify to {depth_goal_m:g} m",
        ["Sensor", "Height", "Ranked by", "Reaches it", *_DIGS_AND_COST],
        rows,
        f"{meeting} of {len(ranked)} designs reach it. {which}; the search is coarse, and the "
        "sensors' strengths are nominal. Each is priced with every munition lying down to this "
        "depth, among the clutter that looking so deep would flag.",
        wide=True,
    )


_DIGS_AND_COST = ("Digs to be sure", "Cost", "Saving", "Digs to the last TOI")


def _digs_and_cost(result: Forecast) -> list[str]:
    digs, last = result.proof.digs, f"{result.find_all.mean:,.0f}"
    if not result.proof.holds:
        return ["not possible", "", "", last]
    saving = result.cost_of_digging_all - digs.cost
    return [f"{digs.mean:,.0f}", money(digs.cost), money(saving), last]


def comparison(pinned: Sequence[tuple[str, Forecast]]) -> Listing:
    rows = [
        [name, summary(each.scenario), *_digs_and_cost(each), f"{each.curve.area:.3f}"]
        for name, each in pinned
    ]
    return Listing(
        "Pinned scenarios", ["Name", "Set-up", *_DIGS_AND_COST, "ROC area"], rows, wide=True
    )


def ranked_by(scenario: Scenario) -> str:
    if scenario.features == "classifier":
        return RANKINGS["classifier"]
    channels = "channels {} to {}".format(*scenario.channels) if scenario.channels else ""
    return f"{scenario.features} on {channels or 'automatic channels'}"


def summary(scenario: Scenario) -> str:
    sensor, noise = scenario.placed_sensor(), scenario.noise
    level = f"{noise} noise" if isinstance(noise, str) else "own noise"
    if scenario.noise_scale != 1:
        level += f" × {scenario.noise_scale:g}"
    toi, clutter = name_some(scenario.toi), name_some(scenario.clutter)
    return (
        f"{toi} to {scenario.clearance_depth_m:g} m among {clutter}; {sensor.name} at "
        f"{sensor.height_m:g} m, {level}, {ranked_by(scenario)}"
    )


def against_digging_all(saving: float) -> str:
    return f"{money(abs(saving))} {'less' if saving > 0 else 'more'} than digging everything"
