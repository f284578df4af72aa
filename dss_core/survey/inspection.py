"""One anomaly in full, for an analyst to look at."""

from dataclasses import dataclass

import numpy as np

from dss_core.arrays import Floats
from dss_core.classify.sources import MODEL, OBJECT, fit_sources
from dss_core.emi.inversion import invert_whitened
from dss_core.survey.anomalies import Batch, predicted, quality_metrics
from dss_core.survey.inputs import Polarizabilities, Soundings, Survey


@dataclass(frozen=True)
class Decays:
    """A sounding beside the model that it supports, as (pair, gate)."""

    observed: Floats
    fitted: Floats
    std: Floats  # of the noise at each gate
    n_objects: int


@dataclass(frozen=True)
class Inspection:
    curves: Floats  # (object, axis, gate): those of the one-, two- and three-object models
    places_m: Floats  # (object, xyz); NaN if they were fitted elsewhere
    metrics: dict[str, float]  # of the data, unscaled; empty without a sounding
    decays: Decays | None


def inspect(survey: Survey, sounding: int) -> Inspection:
    """The sounding is inverted again, which is quicker than keeping every fit."""
    if isinstance(survey, Polarizabilities):
        curves = survey.anomalies.polarizabilities[sounding].astype(float)
        return Inspection(curves, np.full((len(curves), 3), np.nan), metrics={}, decays=None)
    assert isinstance(survey, Soundings)
    with np.errstate(all="ignore"):  # one that cannot be analysed is still shown
        return _inverted(survey.batch(sounding, sounding + 1))


def _inverted(batch: Batch) -> Inspection:
    data = batch.data / batch.std[:, None]
    near = fit_sources(batch.sensor, batch.windows, batch.windows.of_soundings(batch.data))
    fits = invert_whitened(batch.sensor, data, 3, every_model=True, near=near.by_model)
    curves, n_objects = fits.polarizabilities[:, MODEL, OBJECT], max(int(near.n_objects[0]), 1)
    metrics, _ = quality_metrics(batch, data, fits, curves)
    return Inspection(
        curves=curves[0] * batch.std,
        places_m=fits.locations[0, MODEL, OBJECT],
        metrics={name: float(values[0]) for name, values in metrics.items()},
        decays=Decays(
            observed=batch.data[0].T,
            fitted=predicted(batch.sensor, fits, n_objects - 1)[0].T * batch.std,
            std=batch.std,
            n_objects=n_objects,
        ),
    )
