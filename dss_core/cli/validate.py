"""`uxo-dss validate`."""

import time
from argparse import ArgumentParser, Namespace

from dss_core import __version__
from dss_core.cli import options
from dss_core.cli.output import print_blocks, print_json, wait_for_kernels, with_progress
from dss_core.forecast.formats.scenarios import load_scenario
from dss_core.forecast.performance import forecast
from dss_core.forecast.show import validation as view
from dss_core.forecast.typical import typical
from dss_core.forecast.validation import FOUND, MonteCarlo, compare, run_chunk
from dss_core.runtime.executor import run_tasks


def add_options(parser: ArgumentParser) -> None:
    options.add_scenario(parser)
    add = parser.add_argument
    add("--realisations", type=int, default=4000, metavar="N", help="anomalies to invert (4000)")
    add("--seed", type=int, default=0, help="seed of the simulation (0)")
    add("--workers", type=int, metavar="N", help="local threads (one for each core)")
    options.add_scheduler(parser)


def run(args: Namespace) -> None:
    scenario = load_scenario(args.scenario)
    chunks = MonteCarlo(scenario, args.realisations, args.seed).chunks()
    wait_for_kernels()
    predicted, start = forecast(scenario), time.perf_counter()
    result = compare(
        predicted,
        with_progress(run_tasks(run_chunk, chunks, args.workers), len(chunks), "Inverting"),
    )
    assert result is not None  # a whole run has both classes
    if not args.json:
        print_blocks([view.answer(result), view.spreads(result, typical(scenario))])
        return
    print_json(
        {
            "auc_forecast": predicted.curve.area,
            "auc_monte_carlo": result.curve.area,
            "inversions": result.realisations,
            "seconds": time.perf_counter() - start,
            "auc_error": result.area_error,
            "false_alarm_rate_forecast": predicted.curve.false_alarm_rate(FOUND),
            "false_alarm_rate_monte_carlo": result.curve.false_alarm_rate(FOUND),
            "failures": result.failures,
            "agreement": result.agreement,
            "seed": args.seed,
            "version": __version__,
        }
    )
