"""A forecast as an answer and tables."""

from collections.abc import Sequence

from dss_core.display.blocks import Answer, Figure, Listing, Marked, Tone
from dss_core.display.phrases import money, rounded
from dss_core.emi.library import FRAGMENTS_BASIS, find_item
from dss_core.errors import name_some
from dss_core.forecast.design import Design
from dss_core.forecast.detection_depth import DETECTION_SNR
from dss_core.forecast.performance import Digs, Forecast, counts
from dss_core.forecast.proof import CONFIDENCE, Proof
from dss_core.forecast.scenario import Scenario, ends
from dss_core.forecast.sweeps import RELIABLE_SHARE, Reach
from dss_core.forecast.typical import Ceiling

METHOD_NAMES = {"joint": "Joint linearisation", "linear": "Linear", "r6": "1/r⁶"}
_PAYS_BELOW = 0.9  # of the cost of digging everything


def answer(result: Forecast, proof: Proof | None = None) -> Answer:
    scenario, digs, everything = result.scenario, result.find_all, result.cost_of_digging_all
    saving = everything - digs.cost
    tone: Tone
    if digs.cost < _PAYS_BELOW * everything:
        title, tone = "Classification can pay here, if digging can stop early", "neutral"
        if proof:
            tone = "good" if proof.holds and proof.digs.cost < everything else "caution"
    elif saving > 0:
        title, tone = "Classification barely pays here", "caution"
    else:
        title, tone = "Classification does not pay here", "bad"
    warnings = [proof_note(result, proof)] if proof else []
    if result.too_deep:
        title, tone = "Some munitions lie too deep to detect", "bad"
        warnings.append(
            f"{name_some(result.too_deep)} can lie below the depth of detection. The figures "
            "here assume that every TOI is on the list."
        )
    if scenario.method != "joint":
        how = "leaves out" if scenario.method == "linear" else "only roughly allows for"
        warnings.append(
            f"The {METHOD_NAMES[scenario.method]} method {how} the error that comes from locating "
            "the objects, so it can be optimistic."
        )
    return Answer(
        title,
        f"Expect about {digs.mean:,.0f} digs of {result.n_anomalies:,} anomalies to find all "
        f"{counts(scenario)[0]:,} TOI, which costs {against_digging_all(saving)}.",
        tone,
        [
            Figure(
                "Digs to find all",
                f"{digs.mean:,.0f}",
                f"{digs.low:,.0f} to {digs.high:,.0f} at 9 sites in 10",
            ),
            Figure("Cost", money(digs.cost), f"against {money(everything)} to dig all"),
            Figure(
                "Digs to find 99%",
                f"{result.find_most.mean:,.0f}",
                f"{result.find_most.low:,.0f} to {result.find_most.high:,.0f}",
            ),
            Figure("ROC area", f"{result.curve.area:.3f}", "1 is perfect; 0.5 is chance"),
        ],
        warnings,
        [caveat(scenario)],
    )


def proof_note(result: Forecast, proof: Proof) -> str:
    if not proof.holds:
        return (
            "Some TOI here rank like clutter, with no sign of it among the earlier digs. The "
            "Stop-dig rule stopped with one still in the ground in "
            f"{proof.missed_share:.0%} of replays, so no stop point short of digging everything "
            "can be trusted."
        )
    saving = result.cost_of_digging_all - proof.digs.cost
    return (
        f"Nobody will know when the last TOI is up. Being {CONFIDENCE:.0%} sure by the Stop-dig "
        f"rule takes about {proof.digs.mean:,.0f} digs, which costs {against_digging_all(saving)}. "
        "That is for the library match and ranks alone. For the classifier's figure, rehearse the "
        "project on the Monte Carlo page."
    )


def caveat(scenario: Scenario) -> str:
    return f"A simulation of ideal dipoles{stand_ins(scenario)}. Field results are usually worse."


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


def costs(result: Forecast, proof: Proof) -> Listing:
    everything, prices = result.cost_of_digging_all, result.scenario.costs
    sure = f"Be {CONFIDENCE:.0%} sure of it, by Stop-dig"

    def row(title: str, digs: Digs) -> list[str]:
        return [
            title,
            f"{digs.mean:,.0f}",
            f"{digs.low:,.0f} to {digs.high:,.0f}",
            money(digs.cost),
            money(everything - digs.cost),
        ]

    return Listing(
        "Digs and cost",
        ["Aim", "Digs", "At 9 sites in 10", "Cost", "Saving"],
        [
            row("Find 99% of the TOI", result.find_most),
            row("Find all", result.find_all),
            row(sure, proof.digs) if proof.holds else [sure, "not possible", "", "", ""],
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


def depths(reaches: Sequence[Reach]) -> Listing:
    def verdict(reach: Reach) -> Marked:
        enough = (
            reach.classification_m is not None
            and reach.classification_m >= ends(reach.target.depth_m)[1]
        )
        return Marked("Deep enough", "good") if enough else Marked("Too shallow", "bad")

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
        f"{RELIABLE_SHARE:.0%} still rank ahead of half the clutter.",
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
        ["Munition", "Nearest clutter", "Depth", "d′", "Measured twice", "Four times"],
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
        "beat it; above 5, noise alone would hardly ever confuse the two. Repeats add in d′².",
    )


def designs(ranked: Sequence[Design], depth_goal_m: float) -> Listing:
    meeting = sum(design.meets_goal for design in ranked)
    rows: list[list[str | Marked]] = []
    for design in ranked[:10]:
        scenario = design.scenario
        first, last = scenario.channels or (1, 1)
        reach = (
            Marked("Yes", "good")
            if design.meets_goal
            else Marked(f"No: {design.worst_share:.0%}", "bad")
        )
        rows.append(
            [
                scenario.placed_sensor().name,
                f"{scenario.height_m:g} m",
                scenario.features,
                f"{first} to {last}",
                reach,
                f"{design.find_all.mean:,.0f}",
                money(design.find_all.cost),
            ]
        )
    return Listing(
        f"Designs that classify to {depth_goal_m:g} m",
        ["Sensor", "Height", "Features", "Channels", "Reaches it", "Digs to find all", "Cost"],
        rows,
        f"{meeting} of {len(ranked)} designs reach it for every munition. "
        + (
            f"These are the {len(rows)} cheapest; "
            if meeting
            else f"These {len(rows)} come nearest; "
        )
        + "the search is coarse, and the sensors' strengths are nominal. Digs and costs are those "
        "of clearing to this depth.",
        wide=True,
    )


def comparison(pinned: Sequence[tuple[str, Forecast]]) -> Listing:
    rows = [
        [
            name,
            summary(f.scenario),
            f"{f.curve.area:.3f}",
            f"{f.find_all.mean:,.0f}",
            money(f.find_all.cost),
            money(f.cost_of_digging_all - f.find_all.cost),
        ]
        for name, f in pinned
    ]
    return Listing(
        "Pinned scenarios",
        ["Name", "Set-up", "ROC area", "Digs to find all", "Cost", "Saving"],
        rows,
        wide=True,
    )


def summary(scenario: Scenario) -> str:
    sensor, noise = scenario.placed_sensor(), scenario.noise
    first, last = scenario.channels or (1, len(sensor.time_ms))
    level = f"{noise} noise" if isinstance(noise, str) else "own noise"
    if scenario.noise_scale != 1:
        level += f" × {scenario.noise_scale:g}"
    toi, clutter = name_some(scenario.toi), name_some(scenario.clutter)
    return (
        f"{toi} to {scenario.clearance_depth_m:g} m among {clutter}; {sensor.name} at "
        f"{sensor.height_m:g} m, {level}, {scenario.features} on channels {first} to {last}"
    )


def against_digging_all(saving: float) -> str:
    return f"{money(abs(saving))} {'less' if saving > 0 else 'more'} than digging everything"
