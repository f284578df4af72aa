"""Choose the tail model's prior weights and margin, on random training sites.

Minimises the share of a list dug, with a penalty wherever a site's miss rate passes the stated
risk. No site in `SUITES` and no real list is used. Takes a few minutes and about 6 GB.
Prints the constants for dss_core/stopdig/tail_prior.py.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.optimize import minimize
from scipy.special import betainc, expit, logit, ndtr, ndtri, pdtrc, softmax, stdtr

from dss_core.roc.empirical import clutter_before
from dss_core.stopdig import tail_prior as prior
from dss_core.stopdig.goals import Goal
from dss_core.stopdig.sites import HEAVY_TAILS, OUTLIERS, Population, Site
from dss_core.stopdig.tail import MIN_TOI, TailModel

STOPS = np.r_[
    0.01, 0.02, 0.035, 0.05, 0.075, np.arange(0.1, 0.91, 0.05), 0.93, 0.95, 0.97, 0.985, 0.995
]
GOALS = (Goal(), Goal(max_left=2), Goal(min_recovered=0.95))
RISKS = {0.05: 1, 0.1: 0.7, 0.01: 0.05}  # stated risk, and how hard it is enforced
GROUPS = (len(prior.SHAPE_WEIGHTS), len(prior.B), len(prior.A_BAND_WEIGHTS))


def training_sites(rng):
    """Yield (role, site, lists). 'each' must hold site by site; the others form a population."""

    def spread(low, high):
        return low * (high / low) ** rng.random()

    def binormal(b, separation, most_toi=1000, clutter_each=(7, 70)):
        n = round(spread(15, most_toi))
        clutter = int(np.clip(n * spread(*clutter_each), 400, 49000))
        return Site(n, clutter, rng.uniform(*separation) * np.hypot(1, b), b)

    for _ in range(40):
        yield "each", binormal(0.5, (1.7, 3.5)), 150
    for _ in range(16):  # easy at the top but long in the tail: the hardest kind to tell apart
        yield "each", binormal(0.5, (2.8, 3.5), 300, (7, 30)), 100
    for _ in range(24):
        yield "each", binormal(spread(0.5, 1.3), (1.7, 3.5)), 60
        two = binormal(rng.uniform(0.7, 1.2), (2.6, 4))
        hard = {"hard_a": rng.uniform(1.8, 3.2), "hard_b": rng.uniform(0.7, 1.2)}
        yield "each", replace(two, hard_share=rng.uniform(0.1, 0.4), **hard), 80
    for _ in range(24):  # a small second type, which shows only in the tail
        two = binormal(rng.uniform(0.7, 1.2), (2.6, 4))
        hard = {"hard_a": rng.uniform(1.8, 2.6), "hard_b": rng.uniform(0.7, 1.1)}
        yield "each", replace(two, hard_share=rng.uniform(0.07, 0.15), **hard), 80
    for _ in range(50):
        yield "poor", binormal(rng.uniform(0.7, 1.5), (1.2, 2.3), 250, (10, 200)), 30
    for _ in range(16):  # short lists that rank poorly and have a long tail
        n, b = round(spread(15, 80)), rng.uniform(0.5, 0.8)
        yield (
            "each",
            Site(n, round(n * spread(6, 30)), rng.uniform(1.1, 1.9) * np.hypot(1, b), b),
            60,
        )
    for _ in range(200):
        yield "regular", Population("regular").site(rng), 5
        yield "irregular", HEAVY_TAILS.site(rng), 4
        yield "irregular", OUTLIERS.site(rng), 4


def expected_left(site):
    z = ndtri(STOPS)
    x = -(site.a + site.b * z)
    main = stdtr(5, x) if site.heavy_tails else ndtr(x)
    hard = ndtr(-(site.hard_a + site.hard_b * z))
    return site.n_toi * ((1 - site.hard_share) * main + site.hard_share * hard)


UNIT = TailModel(np.zeros(1, int), 10**6)
LOG_ROC = np.array([UNIT.log_roc(stop * 10**6) for stop in STOPS])
BY_BAND = np.eye(GROUPS[2], dtype="f4")[prior.A_BAND]


@lru_cache(1500)
def chance_of_meeting(k):
    return np.array([betainc(k, g.most_left(k) + 1, np.exp(LOG_ROC)) for g in GOALS], "f4")


def replay(site, rng):
    """At each possible stop: evidence that each goal is met and missed, by group of curves."""
    places = clutter_before(replace(site, n_toi=rng.poisson(site.n_toi)).draw(rng))
    clutter, starts = STOPS * site.n_clutter, np.append(0, places)
    first_stop = starts[np.argmax(np.diff(starts, append=10**9) >= 50)] + 50
    found = np.searchsorted(places, clutter)
    met = np.zeros((len(GOALS), len(STOPS), np.prod(GROUPS)), "f4")
    missed = np.ones_like(met)
    for k in np.unique(found[(found >= MIN_TOI) & (clutter >= first_stop)]):
        at = np.flatnonzero((found == k) & (clutter >= first_stop))
        log = TailModel(places[:k], site.n_clutter).log_likelihood - k * LOG_ROC[at]
        weight = np.exp(np.maximum(log - log.max(axis=1, keepdims=True), -50)).astype("f4")
        chance = chance_of_meeting(k)[:, at]
        for total, part in ((met, chance), (missed, 1 - chance)):
            total[:, at] = ((weight * part).reshape(-1, len(prior.A)) @ BY_BAND).reshape(
                len(GOALS), len(at), -1
            )
    # The exact chance of a miss at each stop is far less noisy than counting misses.
    allowed = np.array([[goal.most_left(k) for k in found] for goal in GOALS])
    share = (found + clutter) / (len(places) + site.n_clutter)
    return met, missed, pdtrc(allowed, expected_left(site)), np.log1p(allowed), share


def unpack(x):
    return [softmax(part) for part in np.split(x[:-2], np.cumsum(GROUPS)[:-1])]


def main():
    rng = np.random.default_rng(777)
    roles, sites, counts = zip(*training_sites(rng), strict=True)
    roles, counts = np.array(roles), np.array(counts)
    site_of = np.repeat(np.arange(len(sites)), counts)
    met, missed, miss, log_allowed, share = map(
        np.array, zip(*(replay(sites[i], rng) for i in site_of), strict=True)
    )
    met, missed = met.reshape(-1, met.shape[-1]), missed.reshape(-1, met.shape[-1])
    miss_steps = np.diff(miss, append=0)  # digging everything misses nothing
    share_steps = np.diff(share, append=1)[:, None]

    def by_role(**weights):
        return sum(
            weight * (roles == role) / np.sum(roles == role) for role, weight in weights.items()
        )

    cost = by_role(regular=0.6, poor=0.4)[:, None] * [1, 0.15, 0.15]
    population = by_role(regular=0.8, irregular=0.2)
    each = np.isin(roles, ("each", "poor"))[:, None]
    average = np.eye(len(sites))[site_of].T / counts[:, None]

    def objective(x, show=False):
        shapes, bs, bands = unpack(x)
        weights = (shapes[:, None, None] * bs[:, None] * bands).ravel().astype("f4")
        good, bad = (np.maximum(part @ weights, 1e-30).astype(float) for part in (met, missed))
        log_odds = np.log(bad / good).reshape(miss.shape) + x[-2] + x[-1] * log_allowed
        loss, slope = 0, np.zeros(miss.shape)
        for risk, force in RISKS.items():
            ready = expit((logit(risk) - log_odds) / 0.15)  # a smooth stand-in for "stop here"
            stopped = np.maximum.accumulate(ready, axis=-1)
            rates = average @ -(stopped * miss_steps).sum(-1)
            shares = average @ (1 - (stopped * share_steps).sum(-1))
            over = np.maximum(rates / risk - 0.92, 0) * each
            mixed_over = np.maximum(population @ rates / risk - 0.9, 0)
            price = cost * (risk == 0.05)
            loss += np.sum(price * shares) + force * (
                0.3 * np.sum(over**2) + 3 * np.sum(mixed_over**2)
            )
            by_rate = force * (0.6 * over + 6 * mixed_over * population[:, None]) / risk
            by_stop = (
                -(average.T @ by_rate)[..., None] * miss_steps
                - (average.T @ price)[..., None] * share_steps
            )
            source = np.maximum.accumulate(
                np.where(ready >= stopped, np.arange(ready.size).reshape(ready.shape), 0), axis=-1
            )
            by_ready = np.bincount(source.ravel(), by_stop.ravel(), ready.size).reshape(ready.shape)
            slope -= by_ready * ready * (1 - ready) / 0.15
            if show:
                print(f"At risk {risk}, for each goal:")
                print("  misses: worst site", (rates * each).max(0), "mixed", population @ rates)
                print("  dug:", by_role(regular=1) @ shares, "poor sites", by_role(poor=1) @ shares)
        flat = np.where(np.abs(slope) > 1e-12, slope, 0).ravel()
        by_weight = (
            (flat / bad).astype("f4") @ missed - (flat / good).astype("f4") @ met
        ) * weights
        by_group = by_weight.reshape(GROUPS)
        gradient = np.r_[
            by_group.sum((1, 2)),
            by_group.sum((0, 2)),
            by_group.sum((0, 1)),
            slope.sum(),
            np.vdot(slope, log_allowed),
        ]
        return loss + x @ roughness @ x, gradient + 2 * roughness @ x

    # Keep every weight away from zero, and those of neighbouring b and a alike.
    size = sum(GROUPS) + 2
    roughness = 1.5e-4 * np.eye(size)
    for start, stop in zip(np.cumsum(GROUPS)[:2], np.cumsum(GROUPS)[1:], strict=True):
        bends = np.diff(np.eye(size)[start:stop], 2, axis=0)
        roughness += 1e-3 * bends.T @ bends
    start = np.zeros(size)
    start[0], start[-2:] = 4, (0.5, 0.3)
    best = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxfun": 150}).x
    np.set_printoptions(precision=3, suppress=True)
    objective(best, show=True)
    for name, values in zip(("SHAPE", "B", "A_BAND"), unpack(best), strict=True):
        print(f"{name}_WEIGHTS = np.array({values.round(3).tolist()})")
    print(f"MARGIN, MARGIN_GROWTH = {np.exp(best[-2]):.2f}, {best[-1]:.2f}")


if __name__ == "__main__":
    main()
