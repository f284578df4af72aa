"""Replaying stopping rules on lists whose truth is known, to measure how often they miss."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from scipy.special import betaincinv, softmax

from dss_core.arrays import Bools, Floats
from dss_core.errors import InputError, check_confidence
from dss_core.roc.binormal import fit_binormal
from dss_core.roc.empirical import clutter_before
from dss_core.stopdig import tail_prior
from dss_core.stopdig.decision import decide
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.goals import NONE_LEFT, Goal
from dss_core.stopdig.outlook import Outlook
from dss_core.stopdig.published import PublishedTests, published_tests
from dss_core.stopdig.queue import DigQueue
from dss_core.stopdig.rule import CLEAN_RUN
from dss_core.stopdig.settings import CONFIDENCE, StopSettings
from dss_core.stopdig.sites import MIXED, ListSource, Site, Truth
from dss_core.stopdig.tail import MIN_TOI, TailModel

LISTS_PER_CHUNK = 25
RULES = {
    "verdict": "Verdict",
    "test1": "Test 1",
    "test2": "Test 2",
    "both": "Both tests",
    "past200": "200 past the last TOI",
}

Rule = Callable[[int], int | None]  # from the digs so far to the rank to dig to, or no answer


@dataclass(frozen=True)
class Trial:
    """What to replay on each list."""

    confidences: tuple[float, ...] = (CONFIDENCE,)
    rules: tuple[str, ...] = tuple(RULES)
    goal: Goal = NONE_LEFT

    def __post_init__(self) -> None:
        for confidence in self.confidences:
            check_confidence(confidence)
        for rule in set(self.rules) - RULES.keys():
            raise InputError(f"There is no rule '{rule}'; use {', '.join(RULES)}.")


@dataclass(frozen=True)
class Tally:
    """Sums over lists. Arrays have a row for each rule and a column for each confidence."""

    lists: int
    misses: Floats
    digs: Floats
    shares: Floats

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            lists=self.lists + other.lists,
            misses=self.misses + other.misses,
            digs=self.digs + other.digs,
            shares=self.shares + other.shares,
        )

    def miss_interval(self) -> tuple[Floats, Floats]:
        return share_interval(self.misses, self.lists)


def share_interval(missed: Floats, n: int) -> tuple[Floats, Floats]:
    """Clopper and Pearson's 95% limits on the share of n that miss."""
    met = n - missed
    low = np.where(missed > 0, betaincinv(np.maximum(missed, 1), met + 1, 0.025), 0)
    return low, np.where(met > 0, betaincinv(missed + 1, np.maximum(met, 1), 0.975), 1)


def total(tallies: Iterable[Tally]) -> Tally:
    first, *rest = tallies
    return sum(rest, first)


def first_stop(labels: Bools) -> int:
    """The digs made when a run of clean ones first reaches the protocol's length."""
    finds = np.append(0, np.flatnonzero(labels) + 1)
    quiet = np.diff(finds, append=np.inf) > CLEAN_RUN
    return min(int(finds[quiet.argmax()]) + CLEAN_RUN, len(labels))


def replay(labels: Bools, rule: Rule) -> int:
    """Dig as the rule asks, asking again after each find, and return the digs made.

    A rule that has no answer gives no permission to stop, so digging goes on to the next find.
    """
    dug = first_stop(labels)
    while dug < len(labels):
        rank = rule(dug)
        if rank is None:
            rank = dug + 1 + int(labels[dug:].argmax()) if labels[dug:].any() else len(labels)
        found, dug = labels[dug:rank].any(), min(max(dug, rank), len(labels))
        if not found:
            break
    return dug


def replay_verdict(
    truth: Truth, goal: Goal, confidence: float, *, clean_digs: int = 0, least_length: int = 0
) -> Bools:
    """Dig as a user of the Stop-dig page would, and return which entries were dug.

    The rule sees only the results so far, in the order that reading a file would give them. It
    is first asked once `least_length` is dug, and digging goes on until `clean_digs` follow the
    last find.
    """
    whole, entries = replace(truth.digs, doubts=()), np.arange(len(truth.digs))
    settings = StopSettings(goal=goal, confidence=confidence)
    n_unranked = int(np.sum(~whole.ranked))
    has_ties = bool(np.any(np.diff(whole.rank[n_unranked:]) == 0))
    first_length = max(n_unranked + first_stop(whole.toi[n_unranked:]), least_length)
    dug = (entries < first_length) & ~np.asarray(truth.skipped)
    while not dug.all():
        known = whole.knowing_only(dug)
        known, order = known.in_dig_order() if has_ties else (known, entries)
        decided = decide(known, settings)
        rule, plan = decided.rule, decided.plan
        queue = order[rule.queue.entries]
        if plan and (plan.additional_digs or decided.is_confirmed):
            n_digs = plan.additional_digs
        else:  # that is no permission to stop, so digging goes on to the next munition
            munitions = np.flatnonzero(whole.toi[queue] & ~whole.seed[queue])
            n_digs = munitions[0] + 1 if len(munitions) else len(queue)
        if clean_digs:
            clean_run = rule.queue.length_with_clean_run(clean_digs, rule.queue.length_to_last_toi)
            n_digs = max(n_digs, rule.queue.digs_through(clean_run))
        if not n_digs:
            break
        dug[queue[:n_digs]] = True
    return dug


def replay_list(truth: Truth, trial: Trial) -> Tally:
    whole = truth.digs
    labels, n_unranked = whole.toi[whole.ranked], int(np.sum(~whole.ranked))
    clutter_ahead = clutter_before(labels)

    @cache
    def tests_after(k: int) -> PublishedTests:
        assumed = labels & (np.cumsum(labels) <= k)
        return published_tests(assumed, fit_binormal(assumed))

    def ask_other_rule(name: str, confidence: float, n_dug: int) -> int | None:
        k = int(labels[:n_dug].sum())
        if name == "past200":
            return k + int(clutter_ahead[:k].max(initial=0)) + 200
        clutter = tests_after(k).critical_clutter(confidence)
        if clutter is None:
            return None
        return k + {"test1": clutter[0], "test2": clutter[1], "both": max(clutter)}[name]

    def dug_by(name: str, confidence: float) -> Bools:
        if name == "verdict":
            return replay_verdict(truth, trial.goal, confidence)
        n_ranked_dug = replay(labels, partial(ask_other_rule, name, confidence))
        return np.arange(len(whole)) < n_unranked + n_ranked_dug

    dug = np.array([[dug_by(name, level) for level in trial.confidences] for name in trial.rules])
    n_left = np.sum(whole.toi & ~dug, axis=-1)
    n_munitions_found = np.sum(whole.toi & ~whole.seed & dug, axis=-1)
    missed = n_left > np.vectorize(trial.goal.most_left)(n_munitions_found)
    n_digs = dug.sum(axis=-1).astype(float)
    return Tally(lists=1, misses=missed.astype(float), digs=n_digs, shares=n_digs / len(whole))


@dataclass(frozen=True)
class Chunk:
    """Some lists of a calibration. List i is the same whatever chunk it falls in."""

    sources: tuple[ListSource, ...]  # used in turn, one for each list
    trial: Trial
    seed: int
    first: int
    lists: int


def chunks(sources: Sequence[ListSource], trial: Trial, lists: int, seed: int) -> list[Chunk]:
    if not 1 <= lists <= 100_000 or seed < 0:
        raise InputError("Give from 1 to 100,000 lists, and a seed of zero or more.")
    return [
        Chunk(tuple(sources), trial, seed, first, lists=min(LISTS_PER_CHUNK, lists - first))
        for first in range(0, lists, LISTS_PER_CHUNK)
    ]


def replay_chunk(chunk: Chunk) -> Tally:
    def one(i: int) -> Tally:
        source = chunk.sources[i % len(chunk.sources)]
        return replay_list(source.truth(np.random.default_rng([chunk.seed, i])), chunk.trial)

    return total(map(one, range(chunk.first, chunk.first + chunk.lists)))


def sites_like(digs: DigList, n_sites: int, seed: int, *, irregular: bool) -> list[Site]:
    """Binormal sites of this size that could have given these digs.

    Curves are drawn by likelihood alone, with b from 0.5 to 1.3, so that the check does not
    lean on the verdict's own prior. With `irregular`, one site in five is as in `MIXED`.
    """
    queue = DigQueue(replace(digs, synthetic_share=None))
    if not isinstance(model := Outlook(queue).model, TailModel):
        raise InputError(f"Sites like yours can be drawn only once {MIN_TOI} TOI have been found.")
    clutter_dug = int(queue.clutter_within[max(queue.stop_point, queue.length_to_last_toi - 1)])

    def of_binormal_curves(values: Floats) -> Floats:
        """As a table over b and a. The first of the prior's shapes is the binormal one."""
        return np.asarray(values.reshape(-1, len(tail_prior.B), len(tail_prior.A))[0])

    log_r = of_binormal_curves(model.log_roc(clutter_dug))
    log_likelihood = of_binormal_curves(model.log_likelihood) - model.k * log_r
    log_likelihood[(tail_prior.B < 0.5) | (tail_prior.B > 1.3)] = -np.inf
    rng = np.random.default_rng(seed)
    cells = rng.choice(log_r.size, n_sites, p=softmax(log_likelihood).ravel())
    size, sites = model.k + model.n_clutter, []
    for i, j in zip(*np.unravel_index(cells, log_r.shape), strict=True):
        n_toi = min(round(model.k / np.exp(log_r[i, j])), size - 1)
        sites.append(Site(n_toi, size - n_toi, a=float(tail_prior.A[j]), b=float(tail_prior.B[i])))
    return [MIXED.disturb(site, rng) for site in sites] if irregular else sites
