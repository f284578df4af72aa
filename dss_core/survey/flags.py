"""What lies at each flag, whatever its rank: where, how well fitted, how large and how slow."""

from dataclasses import dataclass

import numpy as np

from dss_core.arrays import Bools, Floats, Ints
from dss_core.classify.likelihood import soft_log
from dss_core.classify.look_alikes import look_alike_groups
from dss_core.classify.sources import Sources
from dss_core.classify.windows import Windows

_EARLY, _LATE = 0, -2  # windows
_WELL_FITTED = 0.1  # of coherence, behind the best of a flag's measurements


@dataclass(frozen=True, kw_only=True)
class Flags:
    """Arrays over anomalies, with NaN for what is not known."""

    sounding: Ints  # the measurement that is used
    n_measurements: Ints
    source: Ints  # which of its fitted objects is reported
    objects_m: Floats  # (anomaly, object, xyz), from the ground under the sensor's centre
    objects_on_map_m: Floats  # (anomaly, object, easting and northing)
    coherence: Floats
    size: Floats
    decay: Floats
    cluster: Ints  # of axisymmetric look-alikes, counted from 1; 0 for none

    @property
    def place_m(self) -> Floats:
        """(anomaly, xyz) of the source."""
        return np.asarray(self.objects_m[np.arange(len(self.source)), self.source])

    @property
    def on_map_m(self) -> Floats:
        return np.asarray(self.objects_on_map_m[np.arange(len(self.source)), self.source])

    @property
    def offset_m(self) -> Floats:
        return np.asarray(np.hypot(self.place_m[:, 0], self.place_m[:, 1]))


def coherence(sources: Sources) -> Floats:
    """The share of a sounding's energy that the model which it supports explains."""
    unexplained = sources.unexplained[np.arange(len(sources)), sources.n_objects - 1]
    return np.asarray(np.clip(1 - unexplained, 0, 1))


def best_measurements(flag: Ints, sources: Sources, *, is_usable: Bools, is_like: Bools) -> Ints:
    """For each flag, the one of its soundings to use. All arrays are over soundings.

    One that `is_like` a munition comes first, so that measuring again can never lose it. Then come
    the well fitted, and of those the one whose source lies nearest the sensor's centre.
    """
    fit, best_fit = np.nan_to_num(coherence(sources)) * is_usable, np.zeros(flag.max() + 1)
    np.maximum.at(best_fit, flag, fit)
    place_m = sources.places_m[np.arange(len(flag)), sources.of_the_flag()]
    is_ill_fitted = fit < best_fit[flag] - _WELL_FITTED
    order = np.lexsort((np.hypot(*place_m[:, :2].T), is_ill_fitted, ~is_like, ~is_usable, flag))
    return order[np.unique(flag[order], return_index=True)[1]]


def size_and_decay(curves: Floats, windows: Windows) -> tuple[Floats, Floats]:
    """From (..., axis, window): the early sum of the three axes, and the share of it left late."""
    total = curves.sum(axis=-2) / windows.weights.sum(axis=1)
    return total[..., _EARLY], total[..., _LATE] / total[..., _EARLY]


def flags_of(
    sources: Sources,
    windows: Windows,
    *,
    source: Ints,
    is_usable: Bools,
    sounding: Ints,
    n_measurements: Ints,
    stood_m: Floats,
    heading_deg: Floats,
) -> Flags:
    """All arrays are over anomalies. A value that is lost in the noise is plotted at its error."""
    at = np.arange(len(sources)), source
    curves = np.exp(soft_log(np.abs(sources.curves[at]), sources.std[at]))
    size, decay = size_and_decay(curves, windows)
    heading, (x_m, y_m, _) = np.radians(heading_deg)[:, None], np.moveaxis(sources.places_m, -1, 0)
    turned_m = [
        x_m * np.cos(heading) + y_m * np.sin(heading),
        y_m * np.cos(heading) - x_m * np.sin(heading),
    ]
    cluster = np.zeros(len(sources), np.int64)
    for number, group in enumerate(look_alike_groups(sources, among=is_usable), 1):
        cluster[group] = number

    def if_usable(values: Floats) -> Floats:
        return np.where(is_usable, values.T, np.nan).T

    return Flags(
        sounding=sounding,
        n_measurements=n_measurements,
        source=source,
        objects_m=if_usable(sources.places_m),
        objects_on_map_m=if_usable(stood_m[:, None] + np.stack(turned_m, axis=-1)),
        coherence=if_usable(coherence(sources)),
        size=if_usable(size),
        decay=if_usable(decay),
        cluster=cluster,
    )
