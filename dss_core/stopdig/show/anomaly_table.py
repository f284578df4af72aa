"""Every anomaly of an assessed list, as columns that can be sorted and paged."""

import numpy as np

from dss_core.arrays import Ints
from dss_core.stopdig.assessment import Assessment
from dss_core.stopdig.dig_list import DigList

HEADERS = ("Order", "ID", "Rank", "Category", "Result", "To do")


def anomaly_columns(
    digs: DigList, result: Assessment, entries: Ints | None = None
) -> dict[str, list[object]]:
    at = np.arange(len(digs)) if entries is None else entries
    sampled = np.isin(at, result.validation.sample if result.validation else []) & ~digs.dug[at]
    columns = (
        at + 1,
        np.array([digs.ids[entry] for entry in at], object),
        np.where(digs.ranked[at], digs.rank[at], np.array(None)),
        np.array(["training", "cannot analyze", "ranked"])[digs.group[at]],
        digs.results()[at],
        np.select([np.isin(at, result.next_digs), sampled], ["dig next", "validation dig"], ""),
    )
    return {title: column.tolist() for title, column in zip(HEADERS, columns, strict=True)}


def sorted_entries(digs: DigList, result: Assessment, header: str, *, descending: bool) -> Ints:
    order = np.arange(len(digs))  # dig order is also the order of ranks
    if header in HEADERS and header not in ("Order", "Rank"):
        order = np.argsort(np.array(anomaly_columns(digs, result)[header], object), kind="stable")
    return order[::-1] if descending else order
