"""`uxo-dss forecast`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from dss_core import __version__
from dss_core.cli import options
from dss_core.cli.output import print_blocks, print_json, showing_progress, wait_for_kernels
from dss_core.forecast.design import meets_goal
from dss_core.forecast.entry import SiteForecast, forecast_site, search_designs
from dss_core.forecast.forecasting import Forecast
from dss_core.forecast.formats.scenarios import files_of, load_scenario
from dss_core.forecast.show import summary as view
from dss_core.runtime.executor import limited_to
from dss_core.runtime.outputs import check_outputs, write_files


def add_options(parser: ArgumentParser) -> None:
    options.add_scenario(parser)
    options.add_report(parser)
    options.add_force(parser)
    parser.add_argument(
        "--best-design",
        type=float,
        metavar="DEPTH_M",
        help="list the cheapest designs that reach this depth",
    )
    options.add_workers(parser)
    options.add_scheduler(parser)


def run(args: Namespace) -> None:
    if args.best_design is None:
        options.refuse_options(args, "--scheduler", because="only --best-design uses a cluster")
    if not args.report:
        options.refuse_options(args, "--force", because="no file is to be written")
    check_outputs(reads=files_of(args.scenario), writes=[args.report], force=args.force)
    with limited_to(args.workers):
        scenario, designs = load_scenario(args.scenario), []
        wait_for_kernels()
        if args.best_design is not None:
            designs = search_designs(scenario, args.best_design, run=showing_progress("Designs"))
        result = forecast_site(scenario)
        if args.report:
            write_files({args.report: result.report()})
        if args.json:
            print_json(_record(result, designs))
        else:
            searched = view.designs(designs, args.best_design) if designs else None
            print_blocks([*result.blocks(), searched])


def _record(result: SiteForecast, designs: Sequence[Forecast]) -> dict[str, object]:
    return {
        "digs_to_be_sure": result.proof.digs.mean if result.proof.holds else None,
        "cost_to_be_sure": result.proof.digs.cost if result.proof.holds else None,
        "ranking": result.scenario.features,
        "auc": result.curve.area,
        "digs": result.find_all.mean,
        "cost": result.find_all.cost,
        "cost_of_digging_all": result.cost_of_digging_all,
        "find_99_percent": result.find_most,
        "find_all": result.find_all,
        "prove_all_found": result.proof.digs if result.proof.holds else None,
        "too_deep_to_detect": [*map(str, result.too_deep)],
        "false_alarm_rate_at_99_percent": result.curve.false_alarm_rate(0.99),
        "depths": [
            {
                "item": str(reach.target),
                "detection_m": reach.detection_m,
                "classification_m": reach.classification_m,
                "ideal_d_prime": ceiling.d_prime,
            }
            for reach, ceiling in zip(result.reaches, result.ceilings, strict=True)
        ],
        "designs": [
            {
                "design": view.summary(design.scenario),
                "meets_goal": meets_goal(design),
                "digs_to_be_sure": design.proof.digs.mean if design.proof.holds else None,
                "cost_to_be_sure": design.proof.digs.cost if design.proof.holds else None,
                "digs": design.find_all.mean,
                "cost": design.find_all.cost,
            }
            for design in designs
        ],
        "caveat": view.caveat(result.scenario),
        "scenario": result.scenario,
        "version": __version__,
    }
