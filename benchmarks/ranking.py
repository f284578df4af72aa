"""How far the classifier and its seeds dig, and how often they leave a TOI, on random surveys.

    python -m benchmarks.ranking [--surveys 460] [--keep FOLDER]

Each survey is written by `simulate-site`. The steps of `difficulty --dig-list` write two lists from
one inversion: the classifier's and the L123 match's. Each file is read back and dug as its verdict
says. With `--keep`, a run that was stopped carries on from the surveys in that folder.
"""

import io
import os
import tempfile
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.random_surveys import SENSORS, UNEXPECTED, random_survey
from dss_core import Goal, cli, read_dig_list
from dss_core.forecast.formats.scenarios import write_scenario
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
}
# Indices, taken in turn. TEMTADS 5x5 has one survey in 22, as it takes seven times as long.
_KIND_IN_TURN = (*(0, 1, 0, 0, 2, 0) * 3, 0, 1, 0, 3, 0)
_SENSOR_IN_TURN = (*(0, 1, 2) * 7, 3)
CONFIDENCES = (0.9, 0.95, 0.99)


def command(*words):
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as errors:
        if cli.main([str(word) for word in words]):
            raise RuntimeError(errors.getvalue())


def rank_survey(scenario, items, seed, folder):
    """Writes truth.csv, classifier.csv and L123.csv."""
    soundings, described = folder / "soundings.h5", folder / "scenario.toml"
    described.write_text(write_scenario(scenario))
    to_files = ("--out", soundings, "--truth", folder / "truth.csv", "--force")
    command("simulate-site", described, "--seed", seed, *to_files)
    work = Workup(read_survey(soundings), items=items, options=RankingOptions())
    (folder / "L123.csv").write_bytes(work.rated.dig_list_file("L123.csv"))
    (folder / "classifier.csv").write_bytes(work.ranked().dig_list_file("classifier.csv"))
    soundings.unlink()


def dig(folder, confidences=CONFIDENCES):
    """A row for each method and confidence."""
    by_l123, by_classifier = (
        read_dig_list(folder / name, folder / "truth.csv", whole_list=True).digs
        for name in ("L123.csv", "classifier.csv")
    )
    lists = {
        "L123, ranks alone": by_l123,
        "classifier, ranks alone": replace(by_classifier, synthetic_share=None),
        "classifier with seeds": by_classifier,
    }
    for method, digs in lists.items():
        for confidence in confidences:
            dug = replay_verdict(Truth(digs), Goal(), confidence)
            yield {
                "method": method,
                "confidence": confidence,
                "last_toi": (np.flatnonzero(digs.toi)[-1] + 1) / len(digs),
                "dug": dug.mean(),
                "missed": bool(np.any(digs.toi & ~dug)),
            }


def trial(seed, kept):
    kind = [*KINDS][_KIND_IN_TURN[seed % len(_KIND_IN_TURN)]]
    sensor = SENSORS[_SENSOR_IN_TURN[seed % len(_SENSOR_IN_TURN)]]
    scenario, items = random_survey(seed, sensor, **KINDS[kind])
    folder = kept / str(seed)
    with limited_to(1):
        if not (folder / "classifier.csv").exists():
            folder.mkdir(parents=True, exist_ok=True)
            rank_survey(scenario, items, seed, folder)
        rows = pd.DataFrame(dig(folder))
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
    for by in ("sensor", "noise"):
        print_table(rows[(rows.confidence == 0.95) & (rows.kind == "field-like")], [by])


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--surveys", type=int, default=460)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.surveys)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.setdefault("UXO_DSS_DATA_DIR", scratch)
        with ProcessPoolExecutor() as pool:
            kept = [args.keep or Path(scratch)] * len(seeds)
            print_tables(pd.concat(pool.map(trial, seeds, kept)))
