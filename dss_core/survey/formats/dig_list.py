"""A survey's ranking as a dig list, and field results matched back to its anomalies."""

from collections.abc import Mapping, Sequence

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
    reasons: Sequence[str],
    basis: str,
) -> dict[str, list[object]]:
    """Cannot-analyze anomalies come first, each with its reason. None is an empty cell.

    `numbers` are further columns, such as coordinates, in the order of the IDs.
    """
    unusable, order = [i for i, why in enumerate(ranked.problems) if why], ranked.order.tolist()
    rows, blank = unusable + order, [None] * len(unusable)
    table: dict[str, list[object]] = {
        "target_id": [ids[i] for i in rows],
        "rank": [*blank, *range(1, len(order) + 1)],
        "category": [
            *("cannot analyze" for _ in unusable),
            *("training" if i in ranked.look_alikes else None for i in order),
        ],
        "best_match": [*blank, *(ranked.best_match[i] for i in order)],
    }
    for title, values in {"depth_m": ranked.depth_m.round(2), **numbers}.items():
        if values is not None and np.isfinite(values).any():
            table[title] = [each if np.isfinite(each) else None for each in values[rows].tolist()]
    if any(reasons):
        table["reason"] = [reasons[i] or None for i in rows]
    table |= {"note": [ranked.problems[i] or None for i in rows], "result": [None] * len(rows)}
    if ranked.seeds:
        table |= evidence_columns([ids[i] for i in rows], ranked.seeds.share[rows], basis)
    return table


def outcomes(name: str, ids: list[str], results: Source) -> Ints:
    """The Outcome of each anomaly, in the order of the IDs."""
    in_order = Source(name, to_csv({"target_id": ids, "rank": range(1, len(ids) + 1)}))
    return read_dig_list(in_order, [results]).digs.outcome
