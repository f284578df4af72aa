"""A survey's ranking, and what its synthetic seeds show, in words."""

import numpy as np

from dss_core.classify.reasons import Reason
from dss_core.display.blocks import Answer, Block, Figure, Listing
from dss_core.display.phrases import count, percent
from dss_core.errors import name_some
from dss_core.survey.ddd import FalseAlarmModel, SiteMetrics
from dss_core.survey.ranked_list import RankedList, SeedEvidence

_MOST_PROBLEMS = 200
METHODS = {
    "classifier": "The classifier",
    "L123": "The L123 match of SERDP MR-2226",
    "L1": "The L1 match of SERDP MR-2226",
    "your own scores": "Your own scores",
}
_ACTIONS = {
    "move": "moved from rank {was:,}",
    "dig": "marked to be dug",
    "train": "made a training dig",
    "do not train": "left out of the training digs",
}
_REASONS = {
    Reason.MATCHES: "matches {item}",
    Reason.MATCHES_BESIDE_CLUTTER: "a second object matches {item}",
    Reason.MATCHES_UNEXPECTED: "matches {item}, which was not expected",
    Reason.RESEMBLES: "somewhat like {item}",
    Reason.LARGE_AND_SLOW: "large, and slow to decay",
    Reason.COULD_HIDE_ONE: "the data cannot rule a munition out",
    Reason.TOO_SMALL: "too small",
    Reason.DECAYS_TOO_FAST: "decays too fast",
    Reason.NOT_AXISYMMETRIC: "not axisymmetric",
    Reason.NO_MATCH: "matches no munition",
}


def reason(ranked: RankedList, anomaly: int, rank: int) -> str:
    """Why the ranking put it where it did, and whether the analyst has decided otherwise."""
    if size := ranked.look_alikes.get(anomaly):
        return f"one of {size} axisymmetric look-alikes that match nothing"
    if (found := ranked.reasons[anomaly]) is None:
        return ""
    why, last = _REASONS[found].format(item=ranked.best_match[anomaly]), ranked.last_to_dig
    if last is None or found.is_to_dig == (rank <= last or anomaly in ranked.training):
        return why
    if found.is_to_dig:
        return "left on the analyst's decision; the ranking would dig it"
    return f"dug on the analyst's decision; by the ranking, {why}"


def override(ranked: RankedList, anomaly: int) -> str:
    """What the analyst did to it, and why."""
    if anomaly not in ranked.overrides:
        return ""
    action, why, was = ranked.overrides[anomaly]
    return ": ".join(filter(None, [_ACTIONS[action].format(was=was), why]))


def basis(seeds: SeedEvidence) -> str:
    """What a verdict on these seeds covers. It travels with the dig list."""
    depths = [f"{each.name} to {each.depth_m:g} m" for each in seeds.coverage]
    return f"{seeds.n_seeds:,} synthetic seeds: {name_some(depths, len(depths))}"


def blocks(ranked: RankedList, ids: list[str], metrics: SiteMetrics) -> list[Block | None]:
    seeds = ranked.seeds
    return [
        answer(ranked, metrics),
        _coverage(seeds) if seeds else None,
        cannot_analyze(ranked, ids),
    ]


def answer(ranked: RankedList, metrics: SiteMetrics) -> Answer:
    n_all, n_ranked, seeds = len(ranked.problems), len(ranked.order), ranked.seeds
    notes = []
    if ranked.training:
        notes.append(
            f"{count(len(ranked.training), 'dig')} must be made whatever the rank. A suggested "
            "training dig stands for a group of axisymmetric look-alikes that match nothing."
        )
    if ranked.threshold:
        notes.append(f"Your threshold marks the ranks up to {ranked.threshold:,} “dig”.")
    if seeds is None:
        text = (
            f"{METHODS[ranked.method]} ranks {n_ranked:,} of {n_all:,} anomalies. It has no "
            "synthetic seeds, so the stop point will come from the finds alone."
        )
        return Answer("The dig list", text, notes=notes)

    n_digs = (
        seeds.stop_rank
        + n_all
        - n_ranked
        + int(np.sum(ranked.rank[ranked.training] > seeds.stop_rank))
    )
    figures = [
        Figure("Proposed stop", f"rank {seeds.stop_rank:,}", f"at {percent(seeds.confidence)}"),
        Figure("Digs", f"{n_digs:,}", f"{n_digs / n_all:.0%} of {n_all:,} anomalies"),
        Figure("Munitions expected", f"{seeds.n_expected:,}", "or things much like them"),
        Figure("False alarm rate", f"{seeds.false_alarm_rate:.0%}", _by_the_ddd(metrics)),
    ]
    if seeds.not_covered:
        notes.append(
            f"The stop point does not cover {name_some(seeds.not_covered, 12)}. Name any of those "
            "that may be here."
        )
    notes.append(
        "The seeds are synthetic: library items, varied by illustrative amounts, and buried in "
        "this site's own soundings. Finds that rank worse than they do will move the stop point."
    )
    notes.append(
        "This takes no account of dig results. Stop-dig does, and adds the checklist's digs."
    )
    text = (
        f"{METHODS[ranked.method]} ranked the anomalies together with {seeds.n_seeds:,} synthetic "
        f"seeds. If real items confirm those, digging to rank {seeds.stop_rank:,} leaves no "
        f"munition with {percent(seeds.confidence)} confidence."
    )
    warnings = []
    if ranked.threshold and ranked.threshold < seeds.stop_rank:
        warnings.append("Your threshold lies before the proposed stop, so expect to dig past it.")
    title = f"Expect to dig {n_digs / n_all:.0%} of the list"
    return Answer(title, text, figures=figures, warnings=warnings, notes=notes)


def cannot_analyze(ranked: RankedList, ids: list[str]) -> Listing | None:
    rows = [[name, problem] for name, problem in zip(ids, ranked.problems, strict=True) if problem]
    caption = (
        f"{len(rows):,} of {len(ids):,} anomalies. They head the dig list, which names them all, "
        "and must be dug."
    )
    return (
        Listing("Cannot analyze", ["ID", "Why"], rows[:_MOST_PROBLEMS], caption) if rows else None
    )


def _by_the_ddd(metrics: SiteMetrics) -> str:
    if metrics.ddd is None:
        return "at the last munition"
    rate = FalseAlarmModel.from_published().predict(metrics.ddd, metrics.error_factor)[0]
    return f"at the last munition; the DDD suggests {rate:.0%}"


def _coverage(seeds: SeedEvidence) -> Listing:
    rows = [
        [
            each.name,
            f"{each.n_matches:,}",
            f"{each.depth_m:g} m" + (" (as set)" if each.depth_is_set else ""),
            percent(each.share_found),
            f"{each.false_alarm_rate:.0%}",
        ]
        for each in seeds.coverage
    ]
    return Listing(
        "How deep the claim holds",
        [
            "Munition",
            "Plain matches",
            "Holds to",
            "Seeds before the stop",
            "Clutter dug to find 99%",
        ],
        rows,
        "By default a munition is seeded a little deeper than its deepest match here. Set the "
        "clearance depth that your project requires.",
        wide=True,
    )
