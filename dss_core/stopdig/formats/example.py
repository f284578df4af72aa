"""The synthetic dig list that pages open on."""

import numpy as np

from dss_core.stopdig.sites import Site
from dss_core.tables.reading import Source
from dss_core.tables.writing import to_csv

_TRAINING, _CANNOT_ANALYZE, _MARKED_DIG = 12, 8, 260


def example_dig_list(dug_to_rank: int = 420) -> Source:
    rng = np.random.default_rng(4)
    unranked = _TRAINING + _CANNOT_ANALYZE
    toi = np.append(rng.random(unranked) < 0.2, Site(90, 1390, 3.9, 0.95).draw(rng))
    n, rank = len(toi), np.arange(len(toi)) - unranked + 1
    result = np.where(toi, np.where(rng.random(n) < 0.3, "seed", "TOI"), "clutter")
    bounds = [rank <= -_CANNOT_ANALYZE, rank <= 0, rank <= _MARKED_DIG]
    # Munitions gather round an old target; clutter is spread over the whole range.
    place = np.where(
        (result == "TOI")[:, None],
        rng.normal([230, 85], [45, 25], (n, 2)),
        rng.uniform(0, [400, 160], (n, 2)),
    )
    columns = {
        "target_id": [f"EX-{number:04}" for number in rng.permutation(n) + 1],
        "rank": [r if r > 0 else "" for r in rank.tolist()],
        "category": np.select(bounds, ["training", "cannot analyze", "dig"], "do not dig").tolist(),
        "easting": (512_000 + place[:, 0]).round(2).tolist(),
        "northing": (4_301_000 + place[:, 1]).round(2).tolist(),
        "result": np.where(rank <= dug_to_rank, result, "").tolist(),
    }
    return Source("synthetic-example.csv", to_csv(columns))
