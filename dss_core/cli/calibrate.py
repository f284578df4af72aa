"""`uxo-dss calibrate`."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

import numpy as np

from dss_core.arrays import Bools
from dss_core.cli import options
from dss_core.cli.output import print_blocks, print_json, say, with_progress
from dss_core.cli.stop_dig import add_goal_options, add_reading_options, read_choices
from dss_core.errors import InputError, name_some
from dss_core.runtime.executor import run_tasks
from dss_core.stopdig import calibration
from dss_core.stopdig.calibration import RULES, Tally, Trial, total
from dss_core.stopdig.formats.dig_file import read_dig_list
from dss_core.stopdig.goals import Goal
from dss_core.stopdig.show.calibration import replay_tables
from dss_core.stopdig.sites import SUITES
from dss_core.stopdig.tail import MIN_TOI
from dss_core.tables.reading import Source


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "lists",
        type=Path,
        nargs="*",
        metavar="LIST",
        help="fully dug lists; by default, simulated sites",
    )
    add(
        "--suite",
        action="append",
        choices=("standard", "further", "irregular"),
        help="simulated sites (standard)",
    )
    add(
        "--per-site", type=int, default=200, metavar="N", help="lists for each simulated site (200)"
    )
    add("--confidence", type=float, action="append", help="may be repeated (0.95)")
    add(
        "--rule",
        action="append",
        help="verdict, test1, test2, both or past200; may be repeated (all)",
    )
    add(
        "--min-toi", type=int, default=20, metavar="N", help="skip a given list with fewer TOI (20)"
    )
    add("--seed", type=int, default=0, help="seed of the simulation (0)")
    options.add_json(parser)
    options.add_scheduler(parser)
    add_reading_options(parser)
    add_goal_options(parser)


def run(args: Namespace) -> None:
    goal = Goal(args.max_left, args.min_recovered)
    trial = Trial(tuple(args.confidence or [0.95]), tuple(args.rule or RULES), goal)
    rows, skipped = _given(args, trial) if args.lists else (_simulated(args, trial), [])
    if args.json:
        results = [record for name, tally in rows for record in _records(name, tally, trial)]
        print_json({"goal": goal, "results": results, "skipped": skipped})
        return
    print_blocks(replay_tables(rows, trial))
    if skipped:
        say(
            f"Skipped, with under {args.min_toi} TOI or under {MIN_TOI} before the first stop: "
            f"{name_some(skipped, 30)}."
        )


def _simulated(args: Namespace, trial: Trial) -> list[tuple[str, Tally]]:
    rows = []
    for suite in args.suite or ["standard"]:
        tallies = []
        for site in SUITES[suite]:
            chunks = calibration.chunks(site, trial, args.per_site, args.seed)
            done = run_tasks(calibration.replay_chunk, chunks)
            tallies.append(total(with_progress(done, len(chunks), str(site))))
            rows.append((str(site), tallies[-1]))
        if suite != "irregular":
            rows.append((f"All {suite} sites", total(tallies)))
    return rows


def _given(args: Namespace, trial: Trial) -> tuple[list[tuple[str, Tally]], list[str]]:
    lists: list[tuple[str, Bools]] = []
    skipped = []
    for path in args.lists:
        digs = read_dig_list(Source.from_path(path), (), read_choices(args))[0].digs
        if unknown := np.sum(digs.ranked & ~digs.dug):
            raise InputError(
                f"{path.name} has {unknown:,} anomalies with no result; a replay needs all."
            )
        labels = digs.toi[digs.ranked]
        if labels.sum() < args.min_toi or labels[: calibration.first_stop(labels)].sum() < MIN_TOI:
            skipped.append(path.name)
        else:
            lists.append((path.name, labels))
    done = run_tasks(partial(calibration.replay_list, trial=trial), (labels for _, labels in lists))
    rows = [(name, tally) for (name, _), tally in zip(lists, done, strict=True)]
    return [*rows, ("All lists", total(tally for _, tally in rows))] if rows else [], skipped


def _records(name: str, tally: Tally, trial: Trial) -> list[dict[str, object]]:
    low, high = tally.miss_interval()
    return [
        {
            "site": name,
            "rule": rule,
            "confidence": confidence,
            "lists": tally.lists,
            "misses": int(tally.misses[i, j]),
            "miss_rate": tally.misses[i, j] / tally.lists,
            "miss_rate_interval": [low[i, j], high[i, j]],
            "mean_digs": tally.digs[i, j] / tally.lists,
            "mean_share": tally.shares[i, j] / tally.lists,
        }
        for i, rule in enumerate(trial.rules)
        for j, confidence in enumerate(trial.confidences)
    ]
