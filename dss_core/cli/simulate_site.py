"""`uxo-dss simulate-site`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from dss_core.cli import options
from dss_core.cli.output import print_json, say, wait_for_kernels
from dss_core.errors import InputError
from dss_core.forecast.formats.scenarios import load_scenario
from dss_core.forecast.formats.simulated_site import truth_table, write_soundings
from dss_core.forecast.simulated_site import SimulatedSite
from dss_core.runtime.outputs import write_files


def add_options(parser: ArgumentParser) -> None:
    options.add_scenario(parser)
    add = parser.add_argument
    add(
        "--out", type=Path, metavar="FILE", help="soundings, as .h5 or .csv (SCENARIO-soundings.h5)"
    )
    add("--truth", type=Path, metavar="FILE", help="ground truth (SCENARIO-truth.csv)")
    add("--seed", type=int, default=0, help="seed of the simulation (0)")
    options.add_force(parser)


def run(args: Namespace) -> None:
    site = SimulatedSite.of(load_scenario(args.scenario), args.seed)
    out = args.out or Path(f"{args.scenario.stem}-soundings.h5")
    truth = args.truth or out.with_name(f"{out.stem.removesuffix('-soundings')}-truth.csv")
    for path in (out, truth):
        if path.exists() and not args.force:
            raise InputError(f"{path} exists. Choose another name, or give --force to replace it.")
    wait_for_kernels()
    write_soundings(site, out)
    write_files({truth: truth_table(site)})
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
        say(
            f"Wrote {len(site.ids):,} synthetic soundings to {out}, and their ground truth to "
            f"{truth}."
        )
