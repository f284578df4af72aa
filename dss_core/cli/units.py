"""`uxo-dss units`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from dss_core.cli import options, survey_options
from dss_core.cli.output import print_json, say, wait_for_kernels
from dss_core.survey.entry import read_survey, units_factor


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="soundings or polarizabilities")
    add("id", metavar="ID", help="the one over a known item")
    add("known", metavar="ITEM", help="the built-in munition that it is, such as 'ISO Small'")
    survey_options.add_sensor(parser)
    options.add_json(parser)


def run(args: Namespace) -> None:
    survey = read_survey(
        args.file, sensor=args.sensor, height_m=args.height, repairs=survey_options.repairs(args)
    )
    wait_for_kernels()
    factor = units_factor(survey, args.id, args.known)
    if args.json:
        print_json({"to_built_in": factor})
    else:
        say(
            f"The factor to the built-in units is {factor:g}; give it as --to-built-in. It is only "
            "as good as the built-in curves, which are approximate."
        )
