"""`uxo-dss rehearse`."""

from argparse import ArgumentParser, Namespace

from dss_core import __version__
from dss_core.cli import options
from dss_core.cli.output import print_blocks, print_json, showing_progress, wait_for_kernels
from dss_core.forecast.formats.scenarios import load_scenario
from dss_core.rehearsal.entry import Rehearsals, rehearse_project
from dss_core.runtime.executor import limited_to


def add_options(parser: ArgumentParser) -> None:
    options.add_scenario(parser)
    parser.add_argument(
        "--projects",
        type=int,
        default=Rehearsals.projects,
        metavar="N",
        help="whole surveys to simulate and dig (%(default)s)",
    )
    options.add_seed(parser)
    options.add_workers(parser)
    options.add_scheduler(parser)


def run(args: Namespace) -> None:
    with limited_to(args.workers):
        scenario = load_scenario(args.scenario)
        wait_for_kernels()
        result = rehearse_project(
            scenario, projects=args.projects, seed=args.seed, run=showing_progress("Rehearsing")
        )
    if not args.json:
        print_blocks(result.blocks())
        return
    print_json(
        {
            "digs": result.to_be_sure.mean,
            "cost": result.to_be_sure.cost,
            "cost_of_digging_all": scenario.cost_of_digging_all,
            "digs_forecast": result.forecast.proof.digs.mean,
            "agreement": result.agreement,
            "missed": result.n_missed,
            "projects": result.projects,
            "seed": args.seed,
            "version": __version__,
        }
    )
