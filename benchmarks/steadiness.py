"""How far the proposed stop moves with what should not matter.

    python -m benchmarks.steadiness [--surveys 8]

Each field-like survey is ranked with five values of `--seed`. It is also ranked with its rows in
three other orders, which buries other synthetic seeds, and so shows the luck of the one draw.
"""

import h5py
import numpy as np

from benchmarks.random_surveys import SENSORS, random_survey
from benchmarks.ranking import in_parallel, parser_for
from dss_core import analyse_survey
from dss_core.forecast.formats.simulated_site import write_soundings
from dss_core.forecast.simulated_site import SimulatedSite
from dss_core.runtime.executor import limited_to, run_briefly
from dss_core.survey.repeating import Head, compare

FIRST_SEED = 40_000


def trial(seed, folder):
    scenario, items = random_survey(seed, SENSORS[seed % 3])
    write_soundings(SimulatedSite.of(scenario, seed), path := folder / f"{seed}.h5")
    with h5py.File(path) as file:
        arrays = {name: file[name][:] for name in ("id", "time_ms", "data", "background")}
        arrays |= dict(file.attrs)

    def head(order, random_seed):
        survey = arrays | {name: arrays[name][order] for name in ("id", "data")}
        with limited_to(1):
            found = analyse_survey(survey, items=items, random_seed=random_seed, run=run_briefly)
        return Head.of(found.ranked, found.site.ids)

    n, rng = len(arrays["id"]), np.random.default_rng(seed)
    by_seed = [head(np.arange(n), random_seed) for random_seed in range(5)]
    by_order = [by_seed[0], *(head(rng.permutation(n), 0) for _ in range(3))]
    return by_seed, by_order


def tell(title, surveys):
    stops = np.array([[head.stop_rank for head in heads] for heads in surveys])
    farthest = np.abs(stops / np.median(stops, axis=1, keepdims=True) - 1).max(axis=1)
    agree = [
        compare(each, heads[0], is_exact=False).agrees for heads in surveys for each in heads[1:]
    ]
    print(f"{title}\n{stops}")
    print(f"Farthest from the median: {np.median(farthest):.0%}; at worst {farthest.max():.0%}")
    print(f"Surveys within 10%: {np.sum(farthest <= 0.1)} of {len(stops)}")
    print(f"Runs that agree with the first one's record: {sum(agree)} of {len(agree)}\n")


if __name__ == "__main__":
    args = parser_for(__doc__, surveys=8, first_seed=FIRST_SEED).parse_args()
    found = in_parallel(trial, range(args.first_seed, args.first_seed + args.surveys), args.keep)
    for title, surveys in zip(("By --seed", "By row order"), zip(*found, strict=True), strict=True):
        tell(title, surveys)
