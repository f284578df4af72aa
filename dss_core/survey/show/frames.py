"""A survey's results as DataFrames."""

from collections.abc import Sequence
from dataclasses import fields
from typing import TYPE_CHECKING

import numpy as np

from dss_core.emi.show import AXIS_NAMES
from dss_core.stopdig.formats.evidence import SHARE_COLUMN
from dss_core.survey.ddd import SiteMetrics, published_median
from dss_core.survey.ranked_list import Coverage
from dss_core.survey.site import SiteAnalysis
from dss_core.tables.writing import Columns

if TYPE_CHECKING:
    import pandas as pd


def dig_list(columns: Columns) -> "pd.DataFrame":
    """`result` starts empty, and takes words or numbers."""
    whole = dict.fromkeys({"rank", SHARE_COLUMN} & columns.keys(), "Int64")
    return _frame(columns).astype(whole | dict.fromkeys({"result"} & columns.keys(), object))


def coverage(munitions: Sequence[Coverage]) -> "pd.DataFrame":
    return _frame(
        {each.name: [getattr(m, each.name) for m in munitions] for each in fields(Coverage)}
    )


def polarizabilities(site: SiteAnalysis) -> "pd.DataFrame":
    """The best L123 match first, in the layout that `read_survey` reads."""
    order = site.dig_order
    columns = {
        "id": np.repeat(np.array(site.ids)[order], len(site.time_ms)),
        "time_ms": np.tile(site.time_ms, len(order)),
    }
    axes = {name: site.matched[order, axis].ravel() for axis, name in enumerate(AXIS_NAMES)}
    return _frame(columns | axes)


def metrics(site: SiteMetrics) -> "pd.DataFrame":
    columns = {
        "metric": [*site.values],
        "value": [*site.values.values()],
        "published_median": [*map(published_median, site.values)],
    }
    return _frame(columns).set_index("metric")


def _frame(columns: object) -> "pd.DataFrame":
    import pandas as pd  # noqa: PLC0415  (slow to import, and no command needs it here)

    return pd.DataFrame(columns)
