"""A survey's anomalies in the order to dig them, and what its synthetic seeds say of that order."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from dss_core.arrays import Bools, Floats, Ints
from dss_core.classify.classifier import Scores, Seeding
from dss_core.classify.look_alikes import look_alike_groups
from dss_core.classify.munitions import Munitions
from dss_core.classify.ranking import rank
from dss_core.classify.reasons import Reason, explain
from dss_core.classify.seed_curve import synthetic_share
from dss_core.classify.sources import Sources
from dss_core.classify.windows import Windows
from dss_core.emi.matching import Features
from dss_core.errors import InputError, check_range
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.goals import NONE_LEFT
from dss_core.stopdig.rule import StoppingRule
from dss_core.stopdig.seeded_tail import munitions_expected
from dss_core.stopdig.settings import CONFIDENCE
from dss_core.survey.anomalies import Anomalies
from dss_core.survey.inputs import Soundings, Survey
from dss_core.survey.site import SiteAnalysis

Method = Literal["classifier", "L123", "L1", "your own scores"]
CHOICES: tuple[Method, ...] = ("classifier", "L123", "L1")

_PLAINLY_EARLY = 0  # log odds above which an anomaly is dug whatever its look-alikes show


@dataclass(frozen=True)
class RankingOptions:
    """The parameters of `analyse_survey` that bear on the ranking alone."""

    method: Method = "classifier"
    channels: tuple[int, int] | None = None
    clearance_depths_m: dict[str, float] = field(default_factory=dict)
    random_seed: int = 0

    def check_for(self, survey: Survey) -> None:
        if self.method not in CHOICES:
            raise InputError(f"The ranking is '{self.method}'; use {', '.join(CHOICES)}.")
        check_range("The random seed", self.random_seed, 0, 2**32)
        if self.channels and self.method == "classifier":
            raise InputError(
                "Channels apply to the L1 and L123 matches. The classifier weighs every channel "
                "by its error.",
                field="channels",
            )
        if self.channels:
            check_range("The first channel", self.channels[0], 1, len(survey.time_ms))
            check_range("The last channel", self.channels[1], self.channels[0], len(survey.time_ms))
        has_seeds = self.method == "classifier" and isinstance(survey, Soundings)
        if self.clearance_depths_m and not has_seeds:
            raise InputError(
                "Clearance depths are for seeds, which need soundings and the classifier.",
                field="clearance_depths_m",
            )


@dataclass(frozen=True)
class Coverage:
    """What the seeds of one munition show, at the proposed stop point."""

    name: str
    n_matches: int
    depth_m: float  # to which the claim holds
    depth_is_set: bool
    share_found: float
    false_alarm_rate: float  # the share of the clutter that ranks ahead of 99% of them


@dataclass(frozen=True)
class SeedEvidence:
    n_seeds: int
    share: Floats  # `DigList.synthetic_share` for each anomaly; NaN if it is not ranked
    seed_ranks: Ints  # how many anomalies rank ahead of each seed
    confidence: float
    stop_rank: int  # proposed before any digging
    n_expected: int  # munitions
    false_alarm_rate: float  # the share of the clutter that is expected ahead of the last munition
    coverage: list[Coverage]
    not_covered: list[str]  # known munitions that are as small as the clutter, and were not named


@dataclass(frozen=True)
class OtherObject:
    """One that is worth digging at a flag, besides the one that earned the flag's rank."""

    anomaly: int
    source: int
    item: str


@dataclass(frozen=True, kw_only=True)
class RankedList:
    """Arrays and lists over anomalies are in the order of the survey's IDs."""

    method: Method
    order: Ints  # the anomalies that can be ranked, the most like a munition first
    problems: list[str]  # why each of the others cannot be
    score: Floats  # high is like a munition
    best_match: list[str]  # to the object that earned the rank
    depth_m: Floats  # of that object
    source: Ints | None = None  # which of the fitted objects it is; None for a library match
    match_size: Floats | None = None  # its size over its best match's, where that is plain
    other_objects: list[OtherObject] = field(default_factory=list)
    reasons: list[Reason | None]
    look_alikes: dict[int, int]  # a suggested training dig, and the size of its group
    seeds: SeedEvidence | None = None
    training: list[int] = field(default_factory=list)  # to be dug whatever their rank
    # What the analyst did, why, and the rank that the anomaly had.
    overrides: dict[int, tuple[str, str, int]] = field(default_factory=dict)
    threshold: int | None = None  # the last rank that is marked "dig"

    @property
    def rank(self) -> Ints:
        """Of each anomaly; 0 for one that cannot be ranked."""
        rank = np.zeros(len(self.problems), np.int64)
        rank[self.order] = 1 + np.arange(len(self.order))
        return rank

    @property
    def last_to_dig(self) -> int | None:
        """The threshold, or else the proposed stop."""
        return self.threshold or (self.seeds.stop_rank if self.seeds else None)

    @property
    def rows(self) -> Ints:
        """The anomalies as the dig list has them: first those that cannot be ranked."""
        return np.append(np.flatnonzero(self.rank == 0), self.order)


def by_library_match(
    site: SiteAnalysis, anomalies: Anomalies, options: RankingOptions
) -> RankedList:
    """The report's ranking: L1 if that is asked for, and otherwise L123."""
    method: Method = "L1" if options.method == "L1" else "L123"
    first, last = 1, site.features.last
    if options.channels:
        first, last = options.channels[0], (options.channels[1],) * 3
    features = Features(first, last[:1] if method == "L1" else last)
    ranking, items, problems = site.ranking, [*site.library], site.problems
    if features != site.features:
        ranking = rank(anomalies.polarizabilities, np.array([*site.library.values()]), features)
    is_usable = np.isfinite(ranking.misfit) & np.isfinite(site.ranking.misfit)
    usable = np.flatnonzero(is_usable)
    unmatched = "its polarizabilities cannot be matched to the library"
    return RankedList(
        method=method,
        order=usable[np.argsort(ranking.misfit[usable], kind="stable")],
        problems=[
            "" if usable else problem or unmatched
            for problem, usable in zip(problems, is_usable, strict=True)
        ],
        score=-ranking.misfit,
        best_match=[items[item] for item in ranking.item],
        depth_m=anomalies.depth_m[np.arange(len(problems)), ranking.best_object],
        reasons=[None] * len(problems),
        look_alikes={},
    )


def by_scores(
    scores: Scores,
    *,
    method: Method,
    problems: list[str],
    sources: Sources,
    windows: Windows,
    munitions: Munitions,
    seeding: Seeding | None,
) -> RankedList:
    """`scores`, `sources` and the seeds' hosts cover the anomalies that have no problem."""
    is_usable = np.array([not problem for problem in problems])
    usable = np.flatnonzero(is_usable)
    order = np.argsort(-scores.of_anomalies, kind="stable")
    evidence = _evidence(scores, seeding, order) if seeding else None

    is_early = scores.of_anomalies > _PLAINLY_EARLY
    if evidence:
        is_early[order] = np.arange(len(order)) < evidence.stop_rank
        evidence = replace(evidence, share=_for_all(evidence.share, is_usable))
    told = explain(sources, scores.matches, munitions, windows, is_early)
    groups = look_alike_groups(sources, among=~is_early)
    reasons: list[Reason | None] = [None] * len(problems)
    best_match, source = [""] * len(problems), np.zeros(len(problems), np.int64)
    source[usable] = told.source
    for index, anomaly in enumerate(usable.tolist()):
        best_match[anomaly] = munitions.names[told.item[index]]
        if method == "classifier":
            reasons[anomaly] = Reason(told.reason[index])
    return RankedList(
        method=method,
        order=usable[order],
        problems=problems,
        score=_for_all(scores.of_anomalies, is_usable),
        best_match=best_match,
        depth_m=_for_all(-sources.places_m[np.arange(len(usable)), told.source, 2], is_usable),
        source=source,
        match_size=_for_all(told.match_size, is_usable),
        other_objects=[
            OtherObject(int(usable[at]), int(each), munitions.names[told.other_items[at, each]])
            for at, each in np.argwhere(told.other_items >= 0)
        ],
        reasons=reasons,
        look_alikes={int(usable[group[0]]): len(group) for group in groups},
        seeds=evidence,
        training=sorted(int(usable[group[0]]) for group in groups),
    )


def _for_all(values: Floats, is_usable: Bools) -> Floats:
    spread = np.full(len(is_usable), np.nan)
    spread[is_usable] = values
    return spread


def proposed_stop(share_by_rank: Floats) -> int:
    """The rank that Stop-dig asks for, before any digging, on a list in this order."""
    undug = DigList.of(np.zeros(len(share_by_rank), bool)).as_of(0)
    rule = StoppingRule(replace(undug, synthetic_share=share_by_rank))
    return rule.plan(NONE_LEFT, CONFIDENCE).dig_to_rank


def _evidence(scores: Scores, seeding: Seeding, order: Ints) -> SeedEvidence:
    seeds, munitions, n = seeding.seeds, seeding.munitions, len(order)
    share = synthetic_share(scores.of_anomalies, scores.of_seeds, seeds.weight)
    stop_rank = proposed_stop(share[order])

    n_expected = min(munitions_expected(share), n)
    seed_ranks = np.searchsorted(-scores.of_anomalies[order], -scores.of_seeds)

    def false_alarm_rate(rank: float) -> float:
        return float(np.clip((rank - n_expected) / max(n - n_expected, 1), 0, 1))

    def coverage(item: int) -> Coverage:
        ranks, weight = seed_ranks[seeds.item == item], seeds.weight[seeds.item == item]
        return Coverage(
            name=munitions.names[item],
            n_matches=int(munitions.n_matches[item]),
            depth_m=float(munitions.depth_m[item]),
            depth_is_set=bool(munitions.depth_is_set[item]),
            share_found=float(np.average(ranks < stop_rank, weights=weight)),
            false_alarm_rate=false_alarm_rate(
                np.quantile(ranks, 0.99, weights=weight, method="inverted_cdf")
            ),
        )

    # The last of k munitions lies at or after a rank with the chance 1 - (1 - share)^k.
    last_rank = np.sum(1 - (1 - share) ** n_expected)
    return SeedEvidence(
        n_seeds=len(seeds),
        share=share,
        seed_ranks=seed_ranks,
        confidence=CONFIDENCE,
        stop_rank=stop_rank,
        n_expected=n_expected,
        false_alarm_rate=false_alarm_rate(last_rank),
        coverage=[coverage(item) for item in range(munitions.n_expected)],
        not_covered=[
            name for name, part in zip(munitions.names, munitions.share, strict=True) if not part
        ],
    )
