"""How far the classifier and its seeds dig, and how often they leave a TOI, on random surveys.

    python -m benchmarks.ranking [--surveys 460] [--kind KIND] [--keep FOLDER]

Each survey is written by `simulate-site`. The steps of `difficulty --dig-list` write two lists from
one inversion: the classifier's and the L123 match's. Each file is read back and dug as its verdict
says. With `--keep`, a run that was stopped carries on from the surveys in that folder.
"""

import io
import os
import re
import tempfile
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.random_surveys import SENSORS, UNEXPECTED, random_survey
from dss_core import Goal, cli, read_dig_list
from dss_core.emi.library import built_in_items
from dss_core.forecast.formats.scenarios import write_scenario
from dss_core.forecast.simulated_site import SimulatedSite
from dss_core.runtime.executor import limited_to
from dss_core.stopdig.calibration import replay_verdict
from dss_core.stopdig.sites import Truth
from dss_core.survey.entry import read_survey
from dss_core.survey.ranked_list import RankingOptions
from dss_core.survey.workup import Workup

FIRST_SEED = 20_000  # the method was developed on surveys with lower seeds
KINDS = {
    "field-like": {},
    "1.7 times the imperfections": {"harsher": 1.7},
    "four unexpected, 57mm to 155mm": {"unexpected": UNEXPECTED},
    "four unexpected 20mm": {"unexpected": {"20mm": 0.2}},
    "own library": {"unexpected": UNEXPECTED},
    "few TOI": {"few": True, "n": 800},
}
# Indices, taken in turn. TEMTADS 5x5 has one survey in 22, as it takes seven times as long.
_KIND_IN_TURN = (*(0, 1, 0, 0, 2, 0) * 3, 0, 1, 0, 3, 0)
_SENSOR_IN_TURN = (*(0, 1, 2) * 7, 3)
CONFIDENCES = (0.9, 0.95, 0.99)


def command(*words):
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as errors:
        if cli.main([str(word) for word in words]):
            raise RuntimeError(errors.getvalue())


def rank_survey(scenario, items, seed, folder, *, spoilt=(), own_library=False):
    """Writes truth.csv, classifier.csv and L123.csv. `spoilt` holds the options of a fault.

    A library of one's own has no factor to the built-in units, and every other one has names that
    say nothing of its munitions.
    """
    soundings, described = folder / "soundings.h5", folder / "scenario.toml"
    described.write_text(write_scenario(scenario))
    to_files = ("--out", soundings, "--truth", folder / "truth.csv", "--force")
    command("simulate-site", described, "--seed", seed, *to_files, *spoilt)
    try:
        survey, looked_for = read_survey(soundings), {"items": items}
        if own_library:
            survey = replace(survey, to_built_in=None)
            names = [f"Type {letter}" for letter in "ABCD"] if seed % 2 else items
            curves = [built_in_items()[item].curves(survey.time_ms) for item in items]
            looked_for = {"library": dict(zip(names, curves, strict=False))}
        work = Workup(survey, **looked_for, options=RankingOptions())
        (folder / "L123.csv").write_bytes(work.rated.dig_list_file("L123.csv"))
        (folder / "classifier.csv").write_bytes(work.ranked().dig_list_file("classifier.csv"))
    finally:
        soundings.unlink()


def with_truth(folder, name="classifier.csv", *, named=True):
    """The list with every result. Without `named`, the results do not say what was found."""
    truth = pd.read_csv(folder / "truth.csv")
    results = truth if named else truth.drop(columns="item")
    return read_dig_list(folder / name, results, whole_list=True).digs


def replayed(digs, confidence=0.95):
    dug = replay_verdict(Truth(digs), Goal(), confidence)
    return {
        "last_toi": (np.flatnonzero(digs.toi)[-1] + 1) / len(digs),
        "dug": dug.mean(),
        "missed": bool(np.any(digs.toi & ~dug)),
    }


def dig(folder, confidences=CONFIDENCES, *, named=True):
    """A row for each method and confidence."""
    lists = {
        "L123, ranks alone": with_truth(folder, "L123.csv"),
        "classifier with seeds": with_truth(folder, named=named),
        "the same, with no find named": with_truth(folder, named=False),
    }
    for method, digs in lists.items():
        for confidence in confidences:
            yield {"method": method, "confidence": confidence, **replayed(digs, confidence)}


def false_alarms(scenario, seed, folder):
    """On a sound survey: anomalies that a self-check sets aside, and holes that are unresolved.

    Every anomaly is dug, and the crew measures each depth to within about 3 cm.
    """
    listed, truth = (pd.read_csv(folder / name) for name in ("classifier.csv", "truth.csv"))
    errors_m = np.random.default_rng(seed).normal(0, 0.03, len(truth))
    depth_m = np.maximum(errors_m - SimulatedSite.of(scenario, seed).own_objects_m()[:, 2], 0)
    digs = read_dig_list(listed, truth.assign(depth_m=depth_m), whole_list=True).digs
    n_set_aside = re.findall(r"([\d,]+) anomal", " ".join(listed["ranked_self_checks"].dropna()))
    return {
        "set aside": sum(int(each.replace(",", "")) for each in n_set_aside) / len(listed),
        "unresolved": len(digs.unresolved) / np.sum(truth["result"] == "clutter"),
    }


def trial(seed, kept, kind=None):
    kind = kind or [*KINDS][_KIND_IN_TURN[seed % len(_KIND_IN_TURN)]]
    sensor = SENSORS[_SENSOR_IN_TURN[seed % len(_SENSOR_IN_TURN)]]
    scenario, items = random_survey(seed, sensor, **KINDS[kind])
    folder, own_library = kept / str(seed), "own library" in kind
    with limited_to(1):
        if not (folder / "classifier.csv").exists():
            folder.mkdir(parents=True, exist_ok=True)
            rank_survey(scenario, items, seed, folder, own_library=own_library)
        # The truth names its munitions otherwise than every other library of one's own does.
        rows = pd.DataFrame(dig(folder, named=not (own_library and seed % 2)))
        if kind == "field-like":
            rows = rows.assign(**false_alarms(scenario, seed, folder))
    noise = "up to twice typical" if scenario.noise_scale <= 2 else "2 to 6 times typical"
    return rows.assign(kind=kind, sensor=sensor, noise=noise)


def print_table(rows, by):
    """Each cell is the last TOI's place / the share dug / the surveys with a TOI left."""
    methods = rows.method.unique()
    print(f"\n| {' | '.join([*by, 'surveys', *methods])} |")
    print("|---" * (len(by) + 1 + len(methods)) + "|")
    for names, group in rows.groupby(by, sort=False):
        cells = [
            f"{each.last_toi.mean():.2f} / {each.dug.mean():.2f} / {each.missed.sum()}"
            for _, each in group.groupby("method", sort=False)
        ]
        print("|", " | ".join(map(str, [*names, len(group) // len(methods), *cells])), "|")


def print_tables(rows):
    print_table(rows, ["kind", "confidence"])
    if not len(sound := rows[(rows.confidence == 0.95) & (rows.kind == "field-like")]):
        return
    for by in ("sensor", "noise"):
        print_table(sound, [by])
    print("\nOn field-like surveys, as a share of the anomalies and of the clutter:")
    print(sound[["set aside", "unresolved"]].agg(["mean", "median", "max"]).map("{:.2%}".format))


def in_parallel(function, seeds, keep):
    """The results of `function(seed, folder)`, from a process for each core."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.setdefault("UXO_DSS_DATA_DIR", scratch)
        with ProcessPoolExecutor() as pool:
            return [*pool.map(function, seeds, [keep or Path(scratch)] * len(seeds))]


def parser_for(description, *, surveys, first_seed):
    parser = ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("--surveys", type=int, default=surveys)
    parser.add_argument("--first-seed", type=int, default=first_seed)
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    return parser


if __name__ == "__main__":
    parser = parser_for(__doc__, surveys=460, first_seed=FIRST_SEED)
    parser.add_argument("--kind", choices=KINDS, help="only this kind (the first four, in turn)")
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.surveys)
    print_tables(pd.concat(in_parallel(partial(trial, kind=args.kind), seeds, args.keep)))
