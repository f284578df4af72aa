"""The classifier's forecast against rehearsals, on scenarios that it was not fitted to.

Takes about 40 minutes on two cores.
"""

import json
import tempfile
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from benchmarks.random_surveys import random_scenario
from dss_core import Imperfections, forecast_site
from dss_core.rehearsal.digging import Dug
from dss_core.rehearsal.entry import rehearse_one
from dss_core.rehearsal.outcome import Outcome, tolerance
from dss_core.runtime.executor import limited_to

SEEDS = [*range(5000, 5030), *range(6000, 6030)]


def field_like(seed):
    scenario = random_scenario(seed)
    is_ideal = not isinstance(scenario.imperfections, Imperfections)
    return replace(scenario, imperfections=Imperfections()) if is_ideal else scenario


def rehearsed(seed, project, folder):
    if not (path := folder / f"{seed}-{project}.json").exists():
        with limited_to(1):
            path.write_text(
                json.dumps(vars(rehearse_one((field_like(seed), 100 * seed + project))))
            )
    return Dug(**json.loads(path.read_text()))


def compare(outcomes):
    print("| Sensor | Noise | Anomalies | TOI | To be sure | Rehearsed | Last TOI | Rehearsed |")
    print("|---" * 8 + "|")
    gaps = []
    for outcome in sorted(outcomes, key=lambda each: each.scenario.n_anomalies):
        scenario, cells = outcome.scenario, []
        result = forecast_site(scenario)
        for aim, foreseen in (("to_be_sure", result.proof.digs), ("to_last_toi", result.find_all)):
            digs = outcome.digs(aim)
            mean, error = digs.mean(), digs.std(ddof=1) / np.sqrt(len(digs))
            over = abs(foreseen.mean - mean) - tolerance(mean, scenario)
            gaps.append((foreseen.mean / mean, over <= 0, over <= 2 * error))
            cells += [
                f"{foreseen.mean:,.0f}{'' if over <= 0 else '*'}",
                f"{mean:,.0f} ± {error:,.0f}",
            ]
        about = [scenario.sensor, f"{scenario.noise} × {scenario.noise_scale:g}"]
        sizes = [f"{scenario.n_anomalies:,}", sum(each.count for each in scenario.toi)]
        print("|", " | ".join(map(str, [*about, *sizes, *cells])), "|")
    for aim, own in (("To be sure", gaps[::2]), ("Last TOI", gaps[1::2])):
        ratio, is_within, may_be_within = np.array(own).T
        print(
            f"{aim}: {is_within.sum():.0f} of {len(own)} within tolerance, and "
            f"{may_be_within.sum():.0f} within two standard errors of it. Forecast over rehearsed: "
            f"median {np.median(ratio):.2f}, from {ratio.min():.2f} to {ratio.max():.2f}."
        )
    n_projects = sum(len(each.projects) for each in outcomes)
    print(f"{sum(each.n_missed for each in outcomes)} of {n_projects} projects left a TOI.")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--projects", type=int, default=6, help="for each scenario")
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor() as pool:
        folder = args.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        rounds = [
            pool.map(rehearsed, SEEDS, [project] * len(SEEDS), [folder] * len(SEEDS))
            for project in range(args.projects)
        ]
        by_scenario = zip(SEEDS, zip(*rounds, strict=True), strict=True)
        compare([Outcome(field_like(seed), list(projects)) for seed, projects in by_scenario])
