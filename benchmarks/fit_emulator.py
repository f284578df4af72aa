"""Fits the classifier's forecast to whole simulated surveys. Takes 45 minutes on two cores.

Run it whenever the classifier changes, and then `benchmarks.headline`, which uses other scenarios.
"""

from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit

import dss_core.forecast
from benchmarks.random_surveys import random_scenario
from dss_core.forecast import emulation
from dss_core.forecast.emulator import WEIGHTS_FILE, Emulator, inputs_for
from dss_core.forecast.outline import outline
from dss_core.forecast.proof import USUAL, digs_to_prove
from dss_core.forecast.simulated_site import SimulatedSite
from dss_core.rehearsal.digging import dig_until_sure
from dss_core.rehearsal.entry import surveyed, with_its_truth
from dss_core.runtime.executor import limited_to
from dss_core.stopdig.controls import TAKEN_AS_CONFIRMED
from dss_core.stopdig.dig_list import DigList, Group

FIRST_SEED = 20
NETWORKS, HIDDEN, PENALTY, STEPS = 4, 10, 1e-2, 250
ROWS_OF_A_KIND = 40  # late and early seeds that are kept, at each FPF of each survey
SITE_SPREAD = 0.25  # about that of the stop point's probit, between surveys of one scenario


def simulate(seed, folder):
    """One survey of one random scenario: its seeds, their ranks, and its list."""
    if (path := folder / f"{seed}.npz").exists():
        return
    site = SimulatedSite.of(random_scenario(seed), seed)
    with limited_to(1), surveyed(site) as work:
        analysis, seeds = work.ranked(), work.seeding.seeds
    digs = with_its_truth(analysis, site)
    np.savez(
        path,
        item=seeds.item,
        depth_m=seeds.depth_m,
        departure=seeds.departure / analysis.munitions.variation,
        keeps_object=seeds.keeps_object,
        weight=seeds.weight,
        seed_ranks=analysis.ranked.seeds.seed_ranks,
        toi=digs.toi,
        group=digs.group,
        share=digs.synthetic_share,
    )


class Survey:
    def __init__(self, seed, folder):
        self.scenario, self.kept = random_scenario(seed), dict(np.load(folder / f"{seed}.npz"))
        self.site, kept = outline(self.scenario), self.kept
        truth = replace(DigList.of(kept["toi"]), group=kept["group"], synthetic_share=kept["share"])
        self.dug = dig_until_sure(replace(truth, real_items=TAKEN_AS_CONFIRMED), USUAL)
        self.share_empty = np.mean(truth.group[~truth.toi] == Group.CANNOT_ANALYZE)
        self.n_training = np.sum(truth.group[~truth.toi] == Group.TRAINING)
        clutter_within = np.append(0, np.cumsum(~truth.toi[truth.ranked]))
        ahead = clutter_within[np.minimum(kept["seed_ranks"], len(clutter_within) - 1)]
        self.rows = self._rows(ahead / clutter_within[-1], np.random.default_rng(seed))

    def _rows(self, seed_fpf, rng):
        """Inputs, whether each seed is late, and weights that make every FPF's tail count."""
        kept, rows = self.kept, []
        departure = emulation.late_departure(kept["departure"], self.site.windows.log_time)
        at_the_stop = 0.03 / kept["toi"].sum()
        for fpf in emulation.FPF:
            is_late = seed_fpf > fpf
            chance = np.minimum(ROWS_OF_A_KIND / np.bincount(is_late)[is_late.astype(int)], 1)
            taken = (rng.random(len(chance)) < chance) & (kept["weight"] > 0)
            inputs = inputs_for(
                self.site,
                item=kept["item"][taken],
                depth_m=kept["depth_m"][taken],
                departure=departure[taken],
                is_under_clutter=kept["keeps_object"][taken],
                fpf=np.array([fpf]),
            )
            weight = kept["weight"] / chance / (kept["weight"] @ is_late + at_the_stop) ** 0.8
            rows.append((inputs[:, 0], is_late[taken], weight[taken]))
        return [np.concatenate(each) for each in zip(*rows, strict=True)]


def fit_network(inputs, is_late, weight, seed):
    """Weighted logistic loss, with a ridge penalty. Returns W, b, v, u and c, for raw inputs."""
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0)
    x, weight = (inputs - mean) / spread, (weight / weight[is_late].sum()).astype("f4")
    n = x.shape[1]
    ridge = PENALTY * np.repeat([1, 0, 0.1, 0.1, 0], [n * HIDDEN, HIDDEN, HIDDEN, n, 1])

    def unpacked(terms):
        w, b, v, u, c = np.split(terms.astype("f4"), np.cumsum([n * HIDDEN, HIDDEN, HIDDEN, n]))
        return w.reshape(n, HIDDEN), b, v, u, c

    def loss_and_slope(terms):
        w, b, v, u, c = unpacked(terms)
        hidden = np.tanh(x @ w + b)
        log_odds = hidden @ v + x @ u + c
        loss = np.sum(weight * (np.logaddexp(0, log_odds) - is_late * log_odds), dtype=float)
        error = weight * (expit(log_odds) - is_late)
        inner = (1 - hidden**2) * error[:, None] * v
        slope = np.r_[(x.T @ inner).ravel(), inner.sum(0), error @ hidden, error @ x, error.sum()]
        return loss + ridge @ terms**2, slope + 2 * ridge * terms

    first = np.random.default_rng(seed).normal(0, 0.3, (n + 2) * HIDDEN)
    found = minimize(
        loss_and_slope, np.r_[first, np.zeros(n), -5], jac=True, method="L-BFGS-B",
        options={"maxiter": STEPS},
    )  # fmt: skip
    w, b, v, u, c = unpacked(found.x)
    return w / spread[:, None], b - (mean / spread) @ w, v, u / spread, c.item() - mean / spread @ u


def fit(surveys):
    """The mean log odds of several networks is one wider network."""
    rows = [np.concatenate(each) for each in zip(*(each.rows for each in surveys), strict=True)]
    w, b, v, u, c = zip(*(fit_network(*rows, seed) for seed in range(NETWORKS)), strict=True)

    def empty_misfit(energy):
        return sum((emulation.share_empty(s.site, energy) - s.share_empty) ** 2 for s in surveys)

    emulator = Emulator(
        hidden_weights=np.hstack(w),
        hidden_biases=np.hstack(b),
        output_weights=np.hstack(v) / NETWORKS,
        direct_weights=np.mean(u, axis=0),
        bias=float(np.mean(c)),
        seed_bias=0.0,
        site_spread=SITE_SPREAD,
        empty_energy=float(minimize_scalar(empty_misfit, bounds=(1, 100)).x),
        n_training=float(np.mean([each.n_training for each in surveys])),
    )
    return unbiased(emulator, surveys)


def to_be_sure(scenario, emulator):
    return digs_to_prove(emulation.classifier_prospect(scenario, emulator), scenario).digs.mean


def unbiased(emulator, surveys):
    """With the seeds' bias at which the digs to be sure have the right geometric mean."""

    def log_excess(bias):
        trial = replace(emulator, seed_bias=bias)
        return np.mean([np.log(s.dug.to_be_sure / to_be_sure(s.scenario, trial)) for s in surveys])

    at_0, at_1 = log_excess(0.0), log_excess(1.0)  # it is nearly linear
    return replace(emulator, seed_bias=round(float(at_0 / (at_0 - at_1)), 2))


def write(emulator):
    def rounded(values):
        return np.vectorize(lambda each: float(f"{each:.5g}"))(values).tolist()

    lines = [f"{name} = {rounded(values)}" for name, values in asdict(emulator).items()]
    text = "\n".join(["# Written by benchmarks/fit_emulator.py.", *lines]).replace("], [", "],\n[")
    (Path(dss_core.forecast.__file__).parent / WEIGHTS_FILE).write_text(text + "\n")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="where the surveys' results are kept")
    parser.add_argument("--surveys", type=int, default=360)
    args = parser.parse_args()
    seeds = range(FIRST_SEED, FIRST_SEED + args.surveys)
    args.folder.mkdir(exist_ok=True)
    with ProcessPoolExecutor() as pool:
        list(pool.map(simulate, seeds, [args.folder] * len(seeds)))
    write(fit([Survey(seed, args.folder) for seed in seeds]))
