"""Replaying stopping rules on lists whose truth is known, to measure how often they miss."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from scipy.special import betaincinv, softmax

from dss_core.arrays import Bools, Floats
from dss_core.errors import InputError, check_confidence
from dss_core.roc.binormal import fit_binormal
from dss_core.roc.empirical import clutter_before
from dss_core.stopdig import tail_prior
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.goals import NONE_LEFT, Goal
from dss_core.stopdig.outlook import DigQueue, Outlook
from dss_core.stopdig.published import PublishedTests, published_tests
from dss_core.stopdig.sites import MIXED, Population, Site
from dss_core.stopdig.tail import assess_stop, too_few_toi

FIRST_STOP_CLEAN_DIGS = 50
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

    confidences: tuple[float, ...] = (0.95,)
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
            self.lists + other.lists,
            self.misses + other.misses,
            self.digs + other.digs,
            self.shares + other.shares,
        )

    def miss_interval(self) -> tuple[Floats, Floats]:
        """Clopper-Pearson 95% limits on the miss rate."""
        missed, met = self.misses, self.lists - self.misses
        low = np.where(missed > 0, betaincinv(np.maximum(missed, 1), met + 1, 0.025), 0)
        return low, np.where(met > 0, betaincinv(missed + 1, np.maximum(met, 1), 0.975), 1)


def total(tallies: Iterable[Tally]) -> Tally:
    first, *rest = tallies
    return sum(rest, first)


def first_stop(labels: Bools) -> int:
    """The digs made when a run of clean ones first reaches the protocol's length."""
    finds = np.append(0, np.flatnonzero(labels) + 1)
    quiet = np.diff(finds, append=np.inf) > FIRST_STOP_CLEAN_DIGS
    return min(int(finds[quiet.argmax()]) + FIRST_STOP_CLEAN_DIGS, len(labels))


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


def replay_list(labels: Bools, trial: Trial) -> Tally:
    n, places = len(labels), clutter_before(labels)

    @cache
    def tests_after(k: int) -> PublishedTests:
        assumed = labels & (np.cumsum(labels) <= k)
        return published_tests(assumed, fit_binormal(assumed))

    def ask(name: str, confidence: float, dug: int) -> int | None:
        if name == "verdict":
            return assess_stop(labels[:dug], n, confidence, goal=trial.goal).dig_to_rank
        k = int(labels[:dug].sum())
        if name == "past200":
            return k + int(places[:k].max(initial=0)) + 200
        clutter = tests_after(k).critical_clutter(confidence)
        if clutter is None:
            return None
        return k + {"test1": clutter[0], "test2": clutter[1], "both": max(clutter)}[name]

    digs = np.array(
        [
            [replay(labels, partial(ask, name, level)) for level in trial.confidences]
            for name in trial.rules
        ]
    )
    found = np.append(0, np.cumsum(labels))[digs]
    misses = len(places) - found > np.vectorize(trial.goal.most_left)(found)
    return Tally(1, misses.astype(float), digs.astype(float), digs / n)


@dataclass(frozen=True)
class Chunk:
    """Some lists of a calibration. List i is the same whatever chunk it falls in."""

    sites: tuple[Site, ...]  # used in turn, one for each list
    population: Population | None
    trial: Trial
    seed: int
    first: int
    lists: int


def chunks(
    source: Site | Population | Sequence[Site], trial: Trial, lists: int, seed: int
) -> list[Chunk]:
    if not 1 <= lists <= 100_000 or seed < 0:
        raise InputError("Give from 1 to 100,000 lists, and a seed of zero or more.")
    population = source if isinstance(source, Population) else None
    sites = (
        ()
        if isinstance(source, Population)
        else (source,)
        if isinstance(source, Site)
        else tuple(source)
    )
    return [
        Chunk(sites, population, trial, seed, first, min(LISTS_PER_CHUNK, lists - first))
        for first in range(0, lists, LISTS_PER_CHUNK)
    ]


def replay_chunk(chunk: Chunk) -> Tally:
    def one(i: int) -> Tally:
        source = chunk.population or chunk.sites[i % len(chunk.sites)]
        return replay_list(source.draw(np.random.default_rng([chunk.seed, i])), chunk.trial)

    return total(map(one, range(chunk.first, chunk.first + chunk.lists)))


def sites_like(digs: DigList, n_sites: int, seed: int, *, irregular: bool) -> list[Site]:
    """Binormal sites of this size that could have given these digs.

    Curves are drawn by likelihood alone, with b from 0.5 to 1.3, so that the check does not
    lean on the verdict's own prior. With `irregular`, one site in five is as in `MIXED`.
    """
    queue = DigQueue(digs)
    outlook = Outlook(queue)
    if outlook.model is None:
        raise InputError(too_few_toi(outlook.n_ranked_toi))
    model, shape = outlook.model, (-1, len(tail_prior.B), len(tail_prior.A))
    log_roc = model.log_roc(int(queue.steps[max(queue.front, queue.last_toi)])).reshape(shape)[0]
    log_likelihood = model.log_likelihood.reshape(shape)[0] - model.k * log_roc
    log_likelihood[(tail_prior.B < 0.5) | (tail_prior.B > 1.3)] = -np.inf
    rng = np.random.default_rng(seed)
    cells = rng.choice(log_roc.size, n_sites, p=softmax(log_likelihood).ravel())
    size, sites = model.k + model.n_clutter, []
    for i, j in zip(*np.unravel_index(cells, log_roc.shape), strict=True):
        n_toi = min(round(model.k / np.exp(log_roc[i, j])), size - 1)
        sites.append(Site(n_toi, size - n_toi, float(tail_prior.A[j]), float(tail_prior.B[i])))
    return [MIXED.disturb(site, rng) for site in sites] if irregular else sites
