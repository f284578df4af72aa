"""`uxo-dss simulate-site`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from dss_core.cli import options
from dss_core.cli.output import print_json, say, wait_for_kernels
from dss_core.errors import InputError
from dss_core.forecast.faults import KINDS, Fault
from dss_core.forecast.formats.scenarios import files_of, load_scenario
from dss_core.forecast.formats.simulated_site import truth_table, write_soundings
from dss_core.forecast.scenario import IDEAL
from dss_core.forecast.simulated_site import SimulatedSite
from dss_core.runtime.outputs import check_outputs, writing_whole


def add_options(parser: ArgumentParser) -> None:
    options.add_scenario(parser)
    add = parser.add_argument
    add(
        "--out", type=Path, metavar="FILE", help="soundings, as .h5 or .csv (SCENARIO-soundings.h5)"
    )
    add("--truth", type=Path, metavar="FILE", help="ground truth (SCENARIO-truth.csv)")
    add("--fault", choices=KINDS, metavar="KIND", help=f"spoil the survey: {', '.join(KINDS)}")
    add(
        "--fault-share",
        type=float,
        metavar="SHARE",
        help="in this stretch of it, such as 0.2 (all)",
    )
    add("--scattered", action="store_true", help="in random soundings, and not in one stretch")
    options.add_seed(parser)
    options.add_force(parser)


def _fault(args: Namespace) -> Fault | None:
    if args.fault is None:
        options.refuse_options(args, "--fault-share", "--scattered", because="there is no --fault")
        return None
    return Fault(args.fault, 1 if args.fault_share is None else args.fault_share, args.scattered)


def run(args: Namespace) -> None:
    out = args.out or Path(f"{args.scenario.stem}-soundings.h5")
    truth = args.truth or out.parent / f"{out.stem.removesuffix('-soundings')}-truth.csv"
    check_outputs(reads=files_of(args.scenario), writes=[out, truth], force=args.force)
    for path in (out, truth):  # even one that another command wrote: the two must stay a pair
        if path.exists() and not args.force:
            raise InputError(f"{path} exists. Choose another name, or give --force to replace it.")
    site = SimulatedSite.of(load_scenario(args.scenario), args.seed, _fault(args))
    wait_for_kernels()
    with writing_whole(truth) as partial_truth:
        partial_truth.write_bytes(truth_table(site, truth.name))
        with writing_whole(out) as partial_soundings:
            write_soundings(site, partial_soundings)
    if args.json:
        print_json(
            {
                "soundings": str(out),
                "truth": str(truth),
                "n_anomalies": len(site.ids),
                "seed": args.seed,
            }
        )
    else:
        kind = (
            "ideal" if site.scenario.imperfections == IDEAL else "with illustrative imperfections"
        )
        say(
            f"Wrote {len(site.ids):,} synthetic soundings ({kind}) to {out}, and ground truth to "
            f"{truth}."
        )
