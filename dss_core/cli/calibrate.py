"""`uxo-dss calibrate`."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

import numpy as np

from dss_core.cli import list_options, options
from dss_core.cli.output import print_blocks, print_json, say, with_progress
from dss_core.errors import InputError, name_some
from dss_core.runtime.executor import run_tasks
from dss_core.stopdig import calibration
from dss_core.stopdig.calibration import RULES, Tally, Trial, total
from dss_core.stopdig.entry import read_with_answers
from dss_core.stopdig.formats.answers import Answers
from dss_core.stopdig.settings import CONFIDENCE
from dss_core.stopdig.show.calibration import replay_tables
from dss_core.stopdig.sites import SUITES, Truth
from dss_core.stopdig.tail import MIN_TOI
from dss_core.tables.reading import Source

_SUITE, _PER_SITE, _SEED, _LEAST_TOI = "standard", 200, 0, 20


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("lists", type=Path, nargs="*", metavar="LIST", help="fully dug; by default, simulated")
    add("--confidence", type=float, action="append", help=f"may be repeated ({CONFIDENCE})")
    add("--rule", action="append", help=f"{', '.join(RULES)}; may be repeated (all)")
    add("--min-toi", type=int, metavar="N", help=f"skip a given list with fewer ({_LEAST_TOI})")
    options.add_json(parser)
    options.add_scheduler(parser)
    add = parser.add_argument_group("simulated sites").add_argument
    add("--suite", action="append", choices=[*SUITES], help=f"may be repeated ({_SUITE})")
    add("--per-site", type=int, metavar="N", help=f"lists for each site ({_PER_SITE})")
    add("--seed", type=int, help=f"seed of the simulation ({_SEED})")
    list_options.add_reading(parser)
    list_options.add_goal(parser)


def run(args: Namespace) -> None:
    goal = list_options.goal(args)
    trial = Trial(tuple(args.confidence or [CONFIDENCE]), tuple(args.rule or RULES), goal)
    least_toi = _LEAST_TOI if args.min_toi is None else args.min_toi
    if args.lists:
        if (args.suite, args.per_site, args.seed) != (None, None, None):
            raise InputError("--suite, --per-site and --seed do not apply to lists of your own.")
        rows, skipped = _given(args.lists, list_options.answers(args), trial, least_toi)
    else:
        if args.min_toi is not None or list_options.answers(args) != Answers():
            raise InputError("--min-toi and the options for reading apply only to given lists.")
        rows, skipped = _simulated(args, trial), []
    if args.json:
        results = [record for name, tally in rows for record in _records(name, tally, trial)]
        print_json({"goal": goal, "results": results, "skipped": skipped})
        return
    print_blocks(replay_tables(rows, trial))
    if skipped:
        say(
            f"Skipped, with under {least_toi} TOI or under {MIN_TOI} before the first stop: "
            f"{name_some(skipped, 30)}."
        )


def _simulated(args: Namespace, trial: Trial) -> list[tuple[str, Tally]]:
    per_site = _PER_SITE if args.per_site is None else args.per_site
    rows = []
    for suite in args.suite or [_SUITE]:
        tallies = []
        for site in SUITES[suite]:
            chunks = calibration.chunks([site], trial, per_site, args.seed or _SEED)
            done = run_tasks(calibration.replay_chunk, chunks)
            tallies.append(total(with_progress(done, len(chunks), str(site))))
            rows.append((str(site), tallies[-1]))
        if suite != "irregular":
            rows.append((f"All {suite} sites", total(tallies)))
    return rows


def _given(
    paths: list[Path], answers: Answers, trial: Trial, least_toi: int
) -> tuple[list[tuple[str, Tally]], list[str]]:
    names, truths, skipped = [], [], []
    for path in paths:
        digs = read_with_answers([Source.from_path(path)], answers).digs
        if unknown := np.sum(digs.ranked & ~digs.dug):
            raise InputError(
                f"{path.name} has {unknown:,} anomalies with no result; a replay needs all."
            )
        labels = digs.toi[digs.ranked]
        if labels.sum() < least_toi or labels[: calibration.first_stop(labels)].sum() < MIN_TOI:
            skipped.append(path.name)
        else:
            names.append(path.name)
            truths.append(Truth(digs))
    tallies = list(run_tasks(partial(calibration.replay_list, trial=trial), truths))
    rows = list(zip(names, tallies, strict=True))
    return [*rows, ("All lists", total(tallies))] if rows else [], skipped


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
