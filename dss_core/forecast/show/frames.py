"""A forecast as DataFrames."""

from collections.abc import Sequence
from math import nan
from typing import TYPE_CHECKING

from dss_core.forecast.forecasting import Forecast
from dss_core.forecast.performance import Curve, Digs
from dss_core.forecast.scenario import ends
from dss_core.forecast.sweeps import Reach

if TYPE_CHECKING:
    import pandas as pd


def costs(result: Forecast) -> "pd.DataFrame":
    """Being sure has no figures where no stop point can be trusted."""
    n, everything, proof = result.n_anomalies, result.cost_of_digging_all, result.proof
    aims = {
        "find 99%": result.find_most,
        "find all": result.find_all,
        "be sure of it": proof.digs if proof.holds else Digs(nan, nan, nan, nan),
        "dig everything": Digs(mean=n, low=n, high=n, cost=everything),
    }
    columns = {
        "aim": [*aims],
        "digs": [digs.mean for digs in aims.values()],
        "digs_low": [digs.low for digs in aims.values()],
        "digs_high": [digs.high for digs in aims.values()],
        "cost": [digs.cost for digs in aims.values()],
        "saving": [everything - digs.cost for digs in aims.values()],
    }
    return _frame(columns).set_index("aim")


def depths(reaches: Sequence[Reach]) -> "pd.DataFrame":
    columns = {
        "item": [str(reach.target) for reach in reaches],
        "lies_to_m": [ends(reach.target.depth_m)[1] for reach in reaches],
        "detection_m": [reach.detection_m for reach in reaches],
        "classification_m": [reach.classification_m for reach in reaches],
    }
    return _frame(columns).set_index("item").astype(float)


def roc(curve: Curve) -> "pd.DataFrame":
    return _frame({"tpf": curve.tpf, "fpf": curve.fpf})


def _frame(columns: object) -> "pd.DataFrame":
    import pandas as pd  # noqa: PLC0415  (slow to import, and no command needs it here)

    return pd.DataFrame(columns)
