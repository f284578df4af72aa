"""The objects that a sounding may hold, fitted in time windows, each with its error."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

import numpy as np
from scipy.special import ndtri

from dss_core.arrays import Floats, Ints
from dss_core.classify.windows import Windows
from dss_core.emi.forward import Scenes, coils_of, soundings
from dss_core.emi.inversion import invert_whitened
from dss_core.emi.kernels.invert import Fits
from dss_core.emi.kernels.linearised import variance_from_locations
from dss_core.emi.sensors import Sensor, find_sensor

MODEL, OBJECT = np.tril_indices(3)  # the six objects of the one-, two- and three-object models
MODEL_ERROR = 0.015  # of the signal: no real sensor or object follows the dipole model closer
_ERROR_ELSEWHERE = 0.1  # of the largest axis: for a location whose error we cannot know
_FLAG_RADIUS_M = 0.25  # an object this far from the sensor's centre is less likely the flag's own
_NEAR_M, _FAR_LARGER = 0.3, 2
_ONE_PIECE_M = 0.12  # an object further than this from the one-object fit is no piece of it
_WELL_PLACED = 0.4  # the error that an object's location adds to its size, as a share
_MOSTLY_ONE = 0.05  # of the energy, that a single object leaves unexplained


@dataclass(frozen=True)
class Sources:
    """Arrays over (sounding, object, ...), with NaN for an object that is absent."""

    curves: Floats  # (..., axis, window), in the units of `Windows`
    std: Floats  # of each of those, with the locations taken as known
    shift_std: Floats  # what the locations' errors add, alike in every window
    places_m: Floats  # (..., xyz)
    axes: Floats  # (..., axis, xyz)
    main: Ints  # for each sounding, the object that the flag is most likely there for
    n_objects: Ints  # how many the sounding supports
    misfit: Floats  # (sounding, model): the reduced chi-square
    unexplained: Floats  # (sounding, model): the share of the energy that it leaves
    energy: Floats  # (sounding, window): the mean square of the data

    def __len__(self) -> int:
        return len(self.main)

    def __getitem__(self, at: slice | np.ndarray) -> "Sources":
        return Sources(*(getattr(self, each.name)[at] for each in fields(self)))

    @classmethod
    def joined(cls, parts: Iterable["Sources"]) -> "Sources":
        every = list(parts)
        return cls(*(np.concatenate([getattr(p, f.name) for p in every]) for f in fields(cls)))

    @property
    def clearness(self) -> Floats:
        """Each object's size over its error."""
        return _clearness(self.curves, self.std)

    @property
    def by_model(self) -> Floats:
        """The places as (sounding, model, object, xyz), as an inversion holds them."""
        places_m = np.full((len(self), 3, 3, 3), np.nan)
        places_m[:, MODEL, OBJECT] = self.places_m
        return places_m

    def of_main(self, values: Floats) -> Floats:
        return np.asarray(values[np.arange(len(self)), self.main])

    def of_the_flag(self) -> Ints:
        """The object to report: the largest near the sensor, or a far larger, well-placed one.

        A long item under the sensor is fitted as several pieces, so one object is tried first.
        """
        surely = np.maximum(self.curves - 3 * self.std, 0)[:, :, 0, :3].sum(axis=-1)
        if np.isnan(self.misfit).all():  # fitted elsewhere: no places, and no models
            return np.asarray(np.nan_to_num(surely, nan=-1).argmax(axis=1))
        offset_m = np.hypot(self.places_m[..., 0], self.places_m[..., 1])
        nearness = np.exp(-((offset_m / _NEAR_M) ** 2))
        is_well_placed = (self.shift_std < _WELL_PLACED * self.curves)[:, :, 0, 0]
        nearness = np.maximum(nearness, is_well_placed / _FAR_LARGER)
        is_supported = self.n_objects[:, None] - 1 == MODEL
        largest = np.where(is_supported, surely * nearness, -1).argmax(axis=1)
        at = np.arange(len(self)), largest
        apart_m = np.linalg.norm(self.places_m[at] - self.places_m[:, 0], axis=1)
        is_another = (offset_m[at] > _NEAR_M) & (apart_m > _ONE_PIECE_M)
        return np.where((self.unexplained[:, 0] < _MOSTLY_ONE) & ~is_another, 0, largest)


def fit_sources(sensor: Sensor, windows: Windows, data: Floats) -> Sources:
    """Invert (sounding, window, pair) data from `windows`, for one, two and three objects.

    A strong signal is fitted no better than the model allows, so each window's error is taken as
    sqrt(1 + (0.015 RMS)^2). An object's errors grow with the misfit that its model leaves.
    """
    _, n_windows, pairs = data.shape
    energy = np.mean(data**2, axis=2)
    error = np.sqrt(1 + MODEL_ERROR**2 * energy)
    fits = invert_whitened(
        sensor, data / error[..., None], max_objects=3, every_model=True, ignored=windows.soil
    )
    misfit = fits.chi_square / (n_windows * (pairs - 6 * np.arange(1, 4)))
    spread = np.sqrt(np.maximum(misfit, 0.5))[:, MODEL, None]
    curves = fits.polarizabilities[:, MODEL, OBJECT] * error[:, None, None]
    std = (fits.linear_std[:, MODEL, OBJECT] * spread)[..., None] * error[:, None, None]
    shift_std = (
        _std_from_locations(sensor, windows, fits) * spread[..., None] * error[:, None, None]
    )
    places_m = fits.locations[:, MODEL, OBJECT]

    clearness = _clearness(curves, std)
    nearness = np.exp(-0.5 * np.sum(places_m[..., :2] ** 2, axis=-1) / _FLAG_RADIUS_M**2)
    is_supported = fits.chosen[:, None] - 1 == MODEL
    main = np.where(is_supported, np.nan_to_num(np.sqrt(clearness) * nearness), -1).argmax(axis=1)
    return Sources(
        curves=curves,
        std=std,
        shift_std=shift_std,
        places_m=places_m,
        axes=fits.axes[:, MODEL, OBJECT],
        main=main,
        n_objects=fits.chosen,
        misfit=misfit,
        unexplained=fits.chi_square / (pairs * np.sum(energy / error**2, axis=1, keepdims=True)),
        energy=energy,
    )


def load_kernels() -> None:
    """Compile what only the classifier uses, or load it from disk."""
    one = np.ones((1, 1, 3, 1))
    variance_from_locations(
        coils_of(find_sensor("MetalMapper")), -one[..., 0], np.eye(3)[None, None], one
    )


def _std_from_locations(sensor: Sensor, windows: Windows, fits: Fits) -> Floats:
    """No more than the value itself, past which the linearisation means nothing."""
    coils = coils_of(sensor)._replace(ignored=windows.soil)
    parts = (fits.locations, fits.axes, fits.polarizabilities)
    variances = [
        variance_from_locations(coils, *(np.ascontiguousarray(p[:, m, : m + 1]) for p in parts))
        for m in range(3)
    ]
    largest = np.abs(fits.polarizabilities[:, MODEL, OBJECT]).max(axis=2, keepdims=True)
    return np.asarray(np.fmin(np.sqrt(np.concatenate(variances, axis=1)), largest))


def sources_from_curves(curves: Floats, time_ms: Floats, windows: Windows) -> Sources:
    """From (anomaly, object, axis, gate) polarizabilities that were fitted elsewhere.

    They come with no errors, so those are read from how ragged each curve is: in white noise of
    variance v, second differences have the variance 6 v.
    """
    n, n_objects = curves.shape[:2]
    padded = np.full((n, len(MODEL), *curves.shape[2:]), np.nan)
    padded[:, :n_objects] = curves
    whitened = padded * np.sqrt(time_ms)
    late_half = np.abs(np.diff(whitened, 2))[..., len(time_ms) // 2 - 1 :]
    noise = np.median(late_half, axis=-1, keepdims=True) / (ndtri(0.75) * np.sqrt(6))
    windowed = windows.of_curves(padded)
    largest = np.abs(windowed).max(axis=2, keepdims=True)
    std = np.hypot(noise, MODEL_ERROR * largest)
    return Sources(
        curves=windowed,
        std=std,
        shift_std=np.broadcast_to(_ERROR_ELSEWHERE * largest, std.shape),
        places_m=np.full((n, len(MODEL), 3), np.nan),
        axes=np.full((n, len(MODEL), 3, 3), np.nan),
        main=np.nan_to_num(windowed[:, :, 0].sum(axis=-1), nan=-np.inf).argmax(axis=1),
        n_objects=np.ones(n, np.int64),
        misfit=np.full((n, 3), np.nan),
        unexplained=np.full((n, 3), np.nan),
        energy=np.full((n, len(windows.time_ms)), np.nan),
    )


def _clearness(curves: Floats, std: Floats) -> Floats:
    return np.asarray(np.sqrt(np.sum((curves / std) ** 2, axis=(2, 3))))


def response(sensor: Sensor, places_m: Floats, axes: Floats, curves: Floats) -> Floats:
    """(sounding, window, pair) from arrays over (sounding, dipole, ...)."""
    n, dipoles = places_m.shape[:2]
    scenes = Scenes(
        counts=np.full(n, dipoles),
        locations_m=np.ascontiguousarray(places_m),
        axes=np.ascontiguousarray(axes),
        which=np.arange(n * dipoles).reshape(n, dipoles),
        curves=np.ascontiguousarray(curves).reshape(n * dipoles, 3, -1),
    )
    return soundings(sensor, scenes)
