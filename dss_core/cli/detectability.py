"""`uxo-dss detectability`."""

from argparse import ArgumentParser, Namespace

from dss_core.cli import options
from dss_core.cli.output import print_blocks, print_json
from dss_core.roc.detection import detectability
from dss_core.roc.show import one_point


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--hit", type=float, required=True, metavar="H", help="share of TOI found, from 0 to 1"
    )
    parser.add_argument(
        "--false-alarm",
        type=float,
        required=True,
        metavar="F",
        help="share of clutter dug, from 0 to 1",
    )
    options.add_json(parser)


def run(args: Namespace) -> None:
    point = detectability(args.hit, args.false_alarm)
    if args.json:
        print_json(point)
    else:
        print_blocks([one_point(point)])
