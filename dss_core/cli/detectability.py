"""`uxo-dss detectability`."""

from argparse import Namespace

from dss_core.cli.output import print_blocks, print_json
from dss_core.roc.detection import detectability
from dss_core.roc.show import one_point


def run(args: Namespace) -> None:
    point = detectability(args.hit, args.false_alarm)
    if args.json:
        print_json(point)
    else:
        print_blocks([one_point(point)])
