"""`uxo-dss forecast`."""

from argparse import ArgumentParser, Namespace

from dss_core import __version__
from dss_core.cli import options
from dss_core.cli.output import (
    print_blocks,
    print_json,
    wait_for_kernels,
    with_progress,
)
from dss_core.forecast import design
from dss_core.forecast.formats.scenarios import load_scenario
from dss_core.forecast.performance import forecast
from dss_core.forecast.proof import digs_to_prove
from dss_core.forecast.show import summary as view
from dss_core.forecast.show.report import forecast_report
from dss_core.forecast.sweeps import by_clearance_depth, reaches
from dss_core.forecast.typical import ceilings
from dss_core.runtime.executor import run_tasks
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
    options.add_scheduler(parser)


def run(args: Namespace) -> None:
    check_outputs(reads=[args.scenario], writes=[args.report], force=args.force)
    scenario = load_scenario(args.scenario)
    placements = [] if args.best_design is None else design.placements(scenario, args.best_design)
    wait_for_kernels()
    result = forecast(scenario)
    depths, proof, ideal = reaches(result), digs_to_prove(result), ceilings(scenario)
    searched = with_progress(run_tasks(design.designs_at, placements), len(placements), "Designs")
    designs = design.ranked([each for batch in searched for each in batch])
    if args.report:
        write_files(
            {args.report: forecast_report(result, proof, depths, by_clearance_depth(result))}
        )
    if not args.json:
        tables = [
            view.costs(result, proof),
            view.depths(depths),
            view.ceiling(ideal),
            view.inputs(scenario),
        ]
        print_blocks(
            [
                view.answer(result, proof),
                *tables,
                view.designs(designs, args.best_design) if designs else None,
            ]
        )
        return
    print_json(
        {
            "auc": result.curve.area,
            "digs": result.find_all.mean,
            "cost": result.find_all.cost,
            "cost_of_digging_all": result.cost_of_digging_all,
            "find_99_percent": result.find_most,
            "find_all": result.find_all,
            "prove_all_found": proof.digs if proof.holds else None,
            "too_deep_to_detect": [*map(str, result.too_deep)],
            "false_alarm_rate_at_99_percent": result.curve.false_alarm_rate(0.99),
            "depths": [
                {
                    "item": str(r.target),
                    "detection_m": r.detection_m,
                    "classification_m": r.classification_m,
                    "ideal_d_prime": c.d_prime,
                }
                for r, c in zip(depths, ideal, strict=True)
            ],
            "designs": [
                {
                    "design": view.summary(d.scenario),
                    "meets_goal": d.meets_goal,
                    "digs": d.find_all.mean,
                    "cost": d.find_all.cost,
                }
                for d in designs
            ],
            "caveat": view.caveat(scenario),
            "scenario": scenario,
            "version": __version__,
        }
    )
