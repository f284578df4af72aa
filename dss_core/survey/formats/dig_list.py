"""A survey's ranking as a dig list, and field results matched back to its anomalies."""

from collections.abc import Mapping, Sequence
from math import isfinite

import numpy as np

from dss_core.arrays import Floats, Ints
from dss_core.stopdig.entry import read_dig_list
from dss_core.stopdig.formats.evidence import evidence_columns
from dss_core.survey.ranked_list import RankedList
from dss_core.tables.reading import Source
from dss_core.tables.writing import to_csv


def columns(
    ranked: RankedList,
    ids: list[str],
    *,
    numbers: Mapping[str, Floats | None],
    texts: Mapping[str, Sequence[str]],
    basis: str,
    of_the_ranking: Mapping[str, object],
) -> dict[str, list[object]]:
    """Cannot-analyze anomalies come first, each with its reason. None is an empty cell.

    `numbers` and `texts` are further columns, in the order of the IDs; an empty one is left out.
    Each value `of_the_ranking` stands in the first row of a column of its own.
    """
    rows, rank = ranked.rows.tolist(), ranked.rank
    category = categories(ranked)
    table: dict[str, list[object]] = {
        "target_id": [ids[i] for i in rows],
        "rank": [each or None for each in rank[rows].tolist()],
        "category": [category[i] or None for i in rows],
        "best_match": [ranked.best_match[i] if rank[i] else None for i in rows],
    }
    for title, values in {"depth_m": ranked.depth_m.round(2), **numbers}.items():
        if values is not None and np.isfinite(values).any():
            table[title] = [each if isfinite(each) else None for each in values[rows].tolist()]
    for title, cells in texts.items():
        if any(cells):
            table[title] = [cells[i] or None for i in rows]
    table |= {"note": [ranked.problems[i] or None for i in rows], "result": [None] * len(rows)}
    rest = [None] * (len(rows) - 1)
    stated = {title: [value, *rest] for title, value in of_the_ranking.items() if value}
    if ranked.seeds:
        in_order, share = [ids[i] for i in rows], ranked.seeds.share[rows]
        table |= evidence_columns(in_order, share, basis, beside=table | stated)
    return table | stated


def categories(ranked: RankedList) -> list[str]:
    """For each anomaly. Most have none until the threshold is set."""
    rank, threshold = ranked.rank, ranked.threshold
    found = np.full(len(rank), "", object)
    if threshold is not None:
        found[:] = np.where(rank <= threshold, "dig", "do not dig")
    found[ranked.training] = "training"
    found[[at for at, (action, *_) in ranked.overrides.items() if action == "dig"]] = "must dig"
    found[rank == 0] = "cannot analyze"
    return [*found.tolist()]


def outcomes(name: str, ids: list[str], results: Source) -> Ints:
    """The Outcome of each anomaly, in the order of the IDs."""
    in_order = Source(name, to_csv({"target_id": ids, "rank": range(1, len(ids) + 1)}))
    return read_dig_list(in_order, [results]).digs.outcome
