"""A table of sites' ready-made metrics."""

import numpy as np

from dss_core.survey.ddd import CHANNELS, METRICS, NEEDED, SiteMetrics
from dss_core.survey.formats.columns import SITE_METRICS
from dss_core.tables.numbers import is_dummy, read_numbers, refuse_cells
from dss_core.tables.reading import Source, TableLike, read_named_columns

_MOST_SITES = 1000


def read_metrics(table: TableLike) -> list[SiteMetrics]:
    """Read a file or a DataFrame with a row for each site. Each result has its `ddd`.

    Other columns than the metrics and the site's name, such as a `ddd`, are ignored.
    """
    needed = {name: SITE_METRICS[name] for name in NEEDED}
    optional = {"site": ("name", "site_name"), "pol_uncertainty": SITE_METRICS["pol_uncertainty"]}
    cells, headers = read_named_columns(Source.of(table), needed, optional, _MOST_SITES)
    columns = {name: read_numbers(cells, headers[name]) for name in METRICS if name in headers}
    for name in NEEDED:
        most = CHANNELS if name.endswith("reliability") else 1e9
        usable = (columns[name] >= 1e-9) & (columns[name] <= most)
        refuse_cells(cells, headers[name], ~usable, f"a number above 0 and at most {most:,.0f}")

    sites = []
    for i, row in enumerate(cells.row_numbers):
        site = cells.columns[headers["site"]][i] if "site" in headers else ""
        values = {
            name: float(column[i])
            for name, column in columns.items()
            if np.isfinite(column[i]) and not is_dummy(column[i])
        }
        sites.append(SiteMetrics(site or f"Row {row}", values))
    return sites
