"""`uxo-dss validate`."""

import time
from argparse import ArgumentParser, Namespace

from dss_core import __version__
from dss_core.cli import options
from dss_core.cli.output import print_blocks, print_json, showing_progress, wait_for_kernels
from dss_core.forecast.entry import validate_forecast
from dss_core.forecast.formats.scenarios import load_scenario
from dss_core.forecast.validation import FOUND, MonteCarlo
from dss_core.runtime.executor import limited_to


def add_options(parser: ArgumentParser) -> None:
    options.add_scenario(parser)
    parser.add_argument(
        "--realisations",
        type=int,
        default=MonteCarlo.realisations,
        metavar="N",
        help="anomalies to invert (%(default)s)",
    )
    options.add_seed(parser)
    options.add_workers(parser)
    options.add_scheduler(parser)


def run(args: Namespace) -> None:
    with limited_to(args.workers):
        scenario = load_scenario(args.scenario)
        wait_for_kernels()
        start = time.perf_counter()
        result = validate_forecast(
            scenario,
            realisations=args.realisations,
            seed=args.seed,
            run=showing_progress("Inverting"),
        )
    if not args.json:
        print_blocks(result.blocks())
        return
    predicted = result.forecast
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
