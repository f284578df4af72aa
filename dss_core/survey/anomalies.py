"""Inverting a site's soundings, and the quality metrics of each anomaly (Table 1)."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from dss_core.arrays import Bools, Floats, Ints
from dss_core.classify.sources import MODEL, OBJECT, Sources, fit_sources
from dss_core.classify.windows import Windows
from dss_core.emi.forward import Scenes, soundings
from dss_core.emi.inversion import invert_whitened
from dss_core.emi.kernels.invert import Fits
from dss_core.emi.matching import Features
from dss_core.emi.reliability import DATA_TOLERANCE, POLARIZABILITY_TOLERANCE, log_size, reliability
from dss_core.emi.sensors import Sensor
from dss_core.errors import InputError

LOST_IN_NOISE = "its signal is lost in the noise"
_NO_SIGNAL = "it has no signal above the backgrounds' noise"
LEAST_RELIABLE_CHANNELS = 4
_MOST_UNFITTED_SHARE = 0.25  # of a sounding's energy
_MOST_UNFITTED_NOISE = 4  # times the energy of noise alone
_MOST_IN_ONE_VALUE = 0.6  # of a sounding's energy


@dataclass(frozen=True)
class Anomalies:
    """Arrays over anomalies. One that cannot be analysed has a `problem`, and NaN throughout."""

    problems: list[str]  # empty where there is none
    polarizabilities: Floats  # (anomaly, object, axis, channel); NaN for an absent object
    depth_m: Floats  # (anomaly, object)
    metrics: dict[str, Floats] = field(default_factory=dict)  # the best over models, unscaled
    data_reliability: dict[str, Floats] = field(default_factory=dict)  # by receiver component
    # For the classifier, which can also rank those LOST_IN_NOISE. None without soundings.
    sources: Sources | None = None
    windowed: Floats | None = None  # (anomaly, window, pair), with the soil still in
    log_noise: Floats | None = None  # as `Background.log_noise`

    @property
    def is_empty(self) -> Bools:
        return np.array([problem == _NO_SIGNAL for problem in self.problems], bool)

    def with_problem(self, problem: str, at: Ints) -> "Anomalies":
        problems, curves = np.array(self.problems, object), self.polarizabilities.copy()
        problems[at], curves[at] = problem, np.nan
        return replace(self, problems=problems.tolist(), polarizabilities=curves)

    def __getitem__(self, at: Ints) -> "Anomalies":
        return Anomalies(
            problems=[self.problems[each] for each in at.tolist()],
            polarizabilities=self.polarizabilities[at],
            depth_m=self.depth_m[at],
            metrics={name: values[at] for name, values in self.metrics.items()},
            data_reliability={name: values[at] for name, values in self.data_reliability.items()},
            sources=None if self.sources is None else self.sources[at],
            windowed=None if self.windowed is None else self.windowed[at],
            log_noise=None if self.log_noise is None else self.log_noise[at],
        )

    @classmethod
    def joined(cls, parts: Iterable["Anomalies"]) -> "Anomalies":
        if not (every := list(parts)):
            raise InputError("There are no anomalies to analyse.")
        first = every[0]
        return cls(
            problems=[problem for part in every for problem in part.problems],
            polarizabilities=np.concatenate([part.polarizabilities for part in every]),
            depth_m=np.concatenate([part.depth_m for part in every]),
            metrics={
                name: np.concatenate([part.metrics[name] for part in every])
                for name in first.metrics
            },
            data_reliability={
                name: np.concatenate([part.data_reliability[name] for part in every])
                for name in first.data_reliability
            },
            sources=Sources.joined(part.sources for part in every if part.sources),
            windowed=np.concatenate([part.windowed for part in every if part.windowed is not None]),
            log_noise=np.concatenate([p.log_noise for p in every if p.log_noise is not None]),
        )


@dataclass(frozen=True)
class Batch:
    sensor: Sensor
    std: Floats  # of the noise at each gate
    data: Floats  # (sounding, gate, pair), less the background
    windows: Windows
    dead: Bools  # some pair recorded one value at every gate
    saturated: Bools  # many values stand at the very largest
    empty: Bools  # it cannot be told from the backgrounds
    log_noise: Floats


def predicted(sensor: Sensor, fits: Fits, model: int) -> Floats:
    """The soundings that the fits of `model` + 1 objects give, in units of the noise."""
    n, size = len(fits.chosen), model + 1
    places, axes, curves = (
        np.ascontiguousarray(part[:, model, :size])
        for part in (fits.locations, fits.axes, fits.polarizabilities)
    )
    which = np.arange(n * size).reshape(n, size)
    return soundings(
        sensor, Scenes(np.full(n, size), places, axes, which, curves.reshape(n * size, 3, -1))
    )


def analyse_batch(batch: Batch) -> Anomalies:
    """A bad sounding gets its reason and goes on as cannot-analyze; it never stops the run."""
    with np.errstate(all="ignore"):  # overflow and NaN only ever spoil their own anomaly
        data = batch.data / batch.std[:, None]
        missing = np.sum(~(np.abs(data) < 1e30), axis=(1, 2))
        usable = (missing == 0) & ~batch.dead
        data[~usable] = np.nan
        windowed = batch.windows.weights @ (data * batch.std[:, None])
        sources = fit_sources(batch.sensor, batch.windows, batch.windows.without_soil(windowed))
        fits = invert_whitened(batch.sensor, data, 3, every_model=True, near=sources.by_model)
        curves = fits.polarizabilities[:, MODEL, OBJECT]
        metrics, by_pair = quality_metrics(batch, data, fits, curves)
        energy = np.sum(data**2, axis=(1, 2))
        fits_well = (sources.unexplained < _MOST_UNFITTED_SHARE) | (
            sources.misfit < _MOST_UNFITTED_NOISE
        )
        poor = ~fits_well.any(axis=1) | np.isnan(sources.misfit).any(axis=1)
        spiked = np.max(data**2, axis=(1, 2)) > _MOST_IN_ONE_VALUE * energy
        polarizabilities = (curves * batch.std).astype("f4")
    reliable_channels = best_reliability(polarizabilities)[:, 0]  # of L1
    reasons = {
        "values are missing, repeated or not numbers": missing > 0,
        "a transmitter or receiver is dead": ~usable,
        "one value dwarfs all the others": spiked,
        _NO_SIGNAL: batch.empty,
        "a receiver is saturated": batch.saturated,
        "no model of up to three objects fits it": poor,
        LOST_IN_NOISE: reliable_channels < LEAST_RELIABLE_CHANNELS,
    }
    problems = np.select([*reasons.values()], [*reasons], "")
    components = np.tile(batch.sensor.receiver_axes, batch.sensor.n_transmitters)
    by_component = {
        axis: by_pair[:, components == axis].mean(axis=1) for axis in sorted({*components.tolist()})
    }
    depth = -fits.locations[:, MODEL, OBJECT, 2]
    for values in (polarizabilities, depth, *metrics.values(), *by_component.values()):
        values[problems != ""] = np.nan
    return Anomalies(
        problems=problems.tolist(),
        polarizabilities=polarizabilities,
        depth_m=depth,
        metrics=metrics,
        data_reliability=by_component,
        sources=sources,
        windowed=windowed.astype("f4"),
        log_noise=batch.log_noise,
    )


def best_reliability(polarizabilities: Floats) -> Floats:
    """(anomaly, axis): that of the object whose L1 is reliable longest; 0 where there is none."""
    channels = reliability(log_size(polarizabilities), POLARIZABILITY_TOLERANCE)
    channels[np.isnan(polarizabilities[..., 0])] = 0
    best = (channels * [1000, 1, 1]).sum(axis=-1).argmax(axis=1)
    return np.asarray(channels[np.arange(len(best)), best], float)


def automatic_channels(reliabilities: Floats) -> Features:
    """From (anomaly, axis): each axis is used from the first channel to its mean reliability."""
    return Features(first=1, last=tuple(map(round, reliabilities.mean(axis=0).tolist())))


def least_jitter(polarizabilities: Floats) -> Floats:
    """For each anomaly, the least over its objects of sum |step of log10 L|, on all three axes."""
    jitter = np.abs(np.diff(log_size(polarizabilities))).sum(axis=(-1, -2))
    return np.asarray(np.fmin.reduce(jitter, axis=1), float)


def quality_metrics(
    batch: Batch, data: Floats, fits: Fits, curves: Floats
) -> tuple[dict[str, Floats], Floats]:
    """Each anomaly's metrics, at their best over the models, and the reliability of each pair.

    The report describes ZMOS, MSNR, data noise and data badness but does not define them. With
    steps and misfits taken on log10 magnitudes, ours are

        data misfit   mean |observed - fitted|, where no value counts for more than 3
        data noise    mean |step| x the share of steps that rise
        data badness  data misfit / the mean rate of decay
        MSNR          log10(1 + sum |fit| / sum |residual|), in units of the noise
        ZMOS          data misfit x (2 - correlation) x mean |step| x (1 + split of L2 from L3)
                      / the share of data above the noise
    """
    observed = np.ascontiguousarray(data.mT, "f4")
    whitened = log_size(observed)
    logs = whitened + np.log10(batch.std).astype("f4")
    steps = np.diff(logs)
    variation, rising = np.abs(steps).mean(axis=(1, 2)), (steps > 0).mean(axis=(1, 2))
    decay_rate = np.maximum(
        -steps.mean(axis=(1, 2)) * logs.shape[-1] / np.ptp(np.log10(batch.sensor.time_ms)), 0.1
    )
    above_noise = np.maximum((np.abs(observed) > 1).mean(axis=(1, 2)), 0.01)
    split = np.abs(np.diff(log_size(curves[:, :, 1:]), axis=2)).mean(axis=(2, 3))  # of L2 from L3

    misfit, ratio, shoddiness = [], [], []
    for model in range(3):
        fitted = np.ascontiguousarray(predicted(batch.sensor, fits, model).mT, "f4")
        fitted_logs = log_size(fitted)
        misfit.append(np.minimum(np.abs(whitened - fitted_logs), 3).mean(axis=(1, 2)))
        ratio.append(np.abs(fitted).sum(axis=(1, 2)) / np.abs(observed - fitted).sum(axis=(1, 2)))
        x, y = (each - each.mean(axis=(1, 2), keepdims=True) for each in (whitened, fitted_logs))
        correlation = (x * y).mean(axis=(1, 2)) / (x.std(axis=(1, 2)) * y.std(axis=(1, 2)))
        asymmetry = split[:, model == MODEL].min(axis=1)
        shoddiness.append(
            misfit[-1] * (2 - correlation) * variation * (1 + asymmetry) / above_noise
        )

    relative = np.minimum(fits.linear_std[:, MODEL, OBJECT, :, None] / np.abs(curves), 10)
    by_pair = reliability(logs, DATA_TOLERANCE).astype(float)
    best_misfit = np.fmin.reduce(misfit)
    metrics = {
        "zmos": np.fmin.reduce(shoddiness),
        "msnr": np.log10(1 + np.fmax.reduce(ratio)),
        "pol_uncertainty": np.fmin.reduce(100 * relative.mean(axis=(2, 3)), axis=1),
        "data_misfit": best_misfit,
        "data_reliability": by_pair.mean(axis=1),
        "data_noise": variation * rising,
        "data_badness": best_misfit / decay_rate,
    }
    return {name: values.astype(float) for name, values in metrics.items()}, by_pair
