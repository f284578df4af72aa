"""How often a faulty survey stops with a TOI left, and how much of it is dug.

    python -m benchmarks.faults [--surveys 400] [--keep FOLDER]

The faults of `simulate-site --fault` are taken in turn: in all of the soundings, in a stretch of a
fifth, and in a scattered fifth; with 3 to 9 TOI, and with about 30. No find is named, no seed is
planted and nothing is repaired. A survey that is refused counts as wholly dug.
"""

import pandas as pd

from benchmarks.random_surveys import SENSORS, random_survey
from benchmarks.ranking import in_parallel, parser_for, rank_survey, replayed, with_truth
from dss_core import InputError
from dss_core.forecast.faults import KINDS, UNITS
from dss_core.runtime.executor import limited_to

FIRST_SEED = 30_000  # the checks were developed on surveys with lower seeds
EXTENTS = {
    "all": (),
    "a stretch": ("--fault-share", 0.2),
    "scattered": ("--fault-share", 0.2, "--scattered"),
}
CASES = [
    (kind, extent, few)
    for few in (False, True)
    for kind in KINDS
    for extent in EXTENTS
    if kind != UNITS or extent == "all"
]


def trial(seed, kept):
    kind, extent, few = CASES[seed % len(CASES)]
    sensor = SENSORS[(seed + seed // len(CASES)) % 3]
    scenario, items = random_survey(seed, sensor, n=600, few=few)
    folder, case = kept / str(seed), {"kind": kind, "extent": extent, "few": few, "seed": seed}
    with limited_to(1):
        if not any((folder / name).exists() for name in ("classifier.csv", "refused.txt")):
            folder.mkdir(parents=True, exist_ok=True)
            try:
                rank_survey(
                    scenario, items, seed, folder, spoilt=("--fault", kind, *EXTENTS[extent])
                )
            except InputError as error:
                (folder / "refused.txt").write_text(str(error))
        if (folder / "refused.txt").exists():
            return case | {"dug": 1, "missed": False, "refused": True}
        return case | replayed(with_truth(folder, named=False)) | {"refused": False}


def cell(rows):
    if rows.empty:
        return ""
    dug = "refused" if rows.refused.all() else f"{rows.dug.mean():.2f}"
    return f"{rows.missed.sum()} of {len(rows)} / {dug}"


def print_table(rows):
    """Each cell is the surveys with a TOI left / the share dug."""
    print(f"| Fault | {' | '.join(EXTENTS)} |\n" + "|---" * (1 + len(EXTENTS)) + "|")
    groups = {kind: rows[rows.kind == kind] for kind in KINDS}
    groups |= {"All, with few TOI": rows[rows.few], "All, with many": rows[~rows.few]}
    for name, group in groups.items():
        print("|", " | ".join([name, *(cell(group[group.extent == e]) for e in EXTENTS)]), "|")


if __name__ == "__main__":
    args = parser_for(__doc__, surveys=4 * len(CASES), first_seed=FIRST_SEED).parse_args()
    seeds = range(args.first_seed, args.first_seed + args.surveys)
    print_table(pd.DataFrame(in_parallel(trial, seeds, args.keep)))
