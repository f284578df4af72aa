"""A site's ranking as a dig list, and field results matched back to its anomalies."""

import numpy as np

from dss_core.arrays import Floats, Ints
from dss_core.stopdig.formats.dig_file import read_dig_list
from dss_core.survey.site import SiteAnalysis
from dss_core.tables.reading import Source
from dss_core.tables.writing import table_bytes


def dig_list(
    site: SiteAnalysis, name: str, easting: Floats | None = None, northing: Floats | None = None
) -> bytes:
    """Cannot-analyze anomalies come first, each with its reason."""
    unusable, names = np.flatnonzero(np.isinf(site.ranking.misfit)).tolist(), [*site.library]
    order = site.dig_order.tolist()
    rows, blank = unusable + order, [""] * len(unusable)
    columns: dict[str, list[object]] = {
        "target_id": [site.ids[i] for i in rows],
        "rank": [*blank, *range(1, len(order) + 1)],
        "category": [*["cannot analyze"] * len(unusable), *[""] * len(order)],
        "misfit": [*blank, *(float(f"{value:.5g}") for value in site.ranking.misfit[order])],
        "best_match": [*blank, *(names[item] for item in site.ranking.item[order])],
    }
    for title, values in (
        ("depth_m", site.depth_m.round(2)),
        ("easting", easting),
        ("northing", northing),
    ):
        if values is not None and np.isfinite(values).any():
            columns[title] = [
                value if np.isfinite(value) else "" for value in values[rows].tolist()
            ]
    columns |= {"note": [site.problems[i] for i in rows], "result": [""] * len(rows)}
    return table_bytes(name, columns, ["target_id"])


def outcomes(site: SiteAnalysis, results: Source) -> Ints:
    """The Outcome of each anomaly, in the order of the site's IDs."""
    file, _ = read_dig_list(Source(site.metrics.site, dig_list(site, "list.csv")), [results])
    found = np.zeros(len(site.ids), np.int64)
    found[np.append(np.flatnonzero(np.isinf(site.ranking.misfit)), site.dig_order)[file.rows]] = (
        file.digs.outcome
    )
    return found
