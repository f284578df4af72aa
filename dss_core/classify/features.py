"""What the classifier sees of a sounding: match, size, decay and symmetry, within their errors."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from dss_core.arrays import Floats, Ints
from dss_core.classify.joined_objects import joined_in_pairs
from dss_core.classify.likelihood import Agreement, Spread, agreement, soft_log
from dss_core.classify.munitions import Munitions
from dss_core.classify.plain_matches import AS_FITTED
from dss_core.classify.sources import MODEL, Sources
from dss_core.classify.windows import Windows

_OF_CLUTTER = Spread(size=1.3, axis=0.7, decay=0.5, rest=0.2)
_HOPELESS = -50  # the log odds of an object that is absent
_EARLY, _CLEAREST, _LATE = slice(None, 2), slice(None, 3), slice(-2, None)  # of the windows
_OFFSET_ERROR_M, _DEPTH_ERROR_M = 0.06, 0.08
_ONE_ITEM_M = 0.15  # two objects further apart than this are less and less likely to be one


@dataclass(frozen=True)
class Yardstick:
    """What every sounding of one site, real or seeded, is measured against."""

    munitions: Munitions
    log_time: Floats
    clutter: Floats  # (axis, window): the site's median object
    farthest_m: float  # that the sensor stands from a flag's own object

    @classmethod
    def of(cls, sources: Sources, windows: Windows, munitions: Munitions) -> "Yardstick":
        main = soft_log(sources.of_main(sources.curves), sources.of_main(sources.std))
        offsets_m = np.hypot(*sources.of_main(sources.places_m)[:, :2].T)
        return cls(
            munitions=munitions,
            log_time=windows.log_time,
            clutter=np.exp(np.median(main, axis=0)),
            farthest_m=float(np.quantile(offsets_m, 0.95)),
        )


@dataclass(frozen=True)
class Matches:
    """Arrays over soundings."""

    item: Ints  # (sounding, object): the munition that each is most like, expected or not
    by_object: Floats  # (sounding, object): the log odds that it is that item, and not clutter
    log_odds_of_any: Floats  # for the likeliest object, over the munitions in their shares

    @property
    def log_odds(self) -> Floats:
        """Of the object that is most like a munition."""
        return np.asarray(self.by_object.max(axis=1), float)

    @classmethod
    def joined(cls, parts: Iterable["Matches"]) -> "Matches":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def of_first(self, n: int) -> "Matches":
        return Matches(*(values[:n] for values in vars(self).values()))


@dataclass(frozen=True)
class _Objects:
    """Arrays over (sounding, object, ...). Sizes are ln L less that of the smallest munition."""

    by_item: Floats  # (..., item): the log odds of being that item, against clutter
    log_odds: Floats  # of being any that is expected
    log_misfit: Floats  # to the nearest that is expected
    size: Floats  # (..., axis, window), over that munition's L1
    total_size: Floats  # (..., window), of the three axes together
    log_error: Floats
    offset_m: Floats
    depth_m: Floats
    surely_late: Floats  # the late size less one error, where the object could be a munition's


def describe(sources: Sources, by: Yardstick) -> tuple[Floats, Matches]:
    """(sounding, feature), and the matches that were found on the way.

    Three objects are described: the most like a munition, the slowest, and that of the one-object
    model.
    """
    objects = _objects(sources, by)
    likeliest, slowest = objects.log_odds.argmax(axis=1), objects.surely_late.argmax(axis=1)
    features = [
        objects.by_item[..., by.munitions.n_expected :].max(axis=(1, 2)),
        objects.log_misfit.min(axis=1),
        *_of_one_object(objects, likeliest),
        *_of_one_object(objects, slowest),
        *_of_one_object(objects, np.zeros_like(slowest)),
        *_of_the_fit(sources, objects),
    ]
    return np.nan_to_num(np.column_stack(features)), _matches(objects, by.munitions)


def describe_as_split(sources: Sources, by: Yardstick, whole: Matches) -> Floats:
    """(sounding, feature), of the two objects whose sum is most like a munition."""
    joined = joined_in_pairs(sources)
    objects = _objects(joined.sources, by)
    log_odds = objects.log_odds - 10 * np.fmax(joined.apart_m / _ONE_ITEM_M - 1, 0)
    best = log_odds.argmax(axis=1)
    at = np.arange(len(best)), best
    features = [
        *_of_one_object(objects, best),
        joined.apart_m[at],
        joined.balance[at],
        log_odds[at],
        np.maximum(log_odds[at], whole.log_odds),
    ]
    return np.nan_to_num(np.column_stack(features))


def match(sources: Sources, by: Yardstick) -> Matches:
    return _matches(_objects(sources, by), by.munitions)


def _matches(objects: _Objects, munitions: Munitions) -> Matches:
    return Matches(
        item=objects.by_item.argmax(axis=-1),
        by_object=objects.by_item.max(axis=-1),
        log_odds_of_any=logsumexp(objects.by_item, b=munitions.share, axis=-1).max(axis=1),
    )


def _objects(sources: Sources, by: Yardstick) -> _Objects:
    munitions, expected = by.munitions, slice(by.munitions.n_expected)
    curves, std = sources.curves, sources.std
    as_item = agreement(curves, std, munitions.curves, by.log_time, AS_FITTED)
    as_clutter = agreement(curves, std, by.clutter[None], by.log_time, _OF_CLUTTER)

    # A munition lies near the flag, and above its clearance depth. Unknown places cost nothing.
    x_m, y_m, z_m = np.moveaxis(sources.places_m, -1, 0)
    too_far = np.fmax(np.hypot(x_m, y_m) - by.farthest_m, 0)[..., None] / _OFFSET_ERROR_M
    too_deep = np.fmax(-z_m[..., None] - munitions.depth_m, 0) / _DEPTH_ERROR_M
    log_place = -(too_far**2 + too_deep**2) / 2

    by_item = _heavy_tailed(as_item) - _heavy_tailed(as_clutter) + np.maximum(log_place, -12)
    by_item = np.nan_to_num(by_item, nan=_HOPELESS)
    chi_square = (as_item.chi_square - 2 * log_place)[..., expected].min(axis=-1)
    smallest = munitions.curves[munitions.smallest]
    total = soft_log(curves.sum(axis=2), np.sqrt(np.sum(std**2, axis=2)))
    late = soft_log(curves - std, std)[:, :, 0, _LATE].mean(axis=-1)
    return _Objects(
        by_item=by_item,
        log_odds=logsumexp(by_item[..., expected], b=munitions.share[expected], axis=-1),
        log_misfit=np.log1p(np.nan_to_num(chi_square, nan=1e4)),
        size=soft_log(curves, std) - np.log(smallest[0]),
        total_size=total - np.log(smallest.sum(axis=0)),
        log_error=np.log(std[:, :, 0, 1] / smallest[0, 1]),
        offset_m=np.hypot(x_m, y_m),
        depth_m=-z_m,
        surely_late=np.nan_to_num(late + np.maximum(log_place.max(axis=-1), -5), nan=-np.inf),
    )


def _of_one_object(objects: _Objects, which: Ints) -> list[Floats]:
    at = np.arange(len(which)), which
    axial, second, third = np.moveaxis(objects.size[at], 1, 0)
    features = [
        objects.log_odds[at],
        objects.log_misfit[at],
        (axial - second)[:, _CLEAREST].mean(axis=1),  # elongation
        np.abs(second - third)[:, _CLEAREST].mean(axis=1),  # asymmetry
        objects.log_error[at],
        objects.offset_m[at],
        objects.depth_m[at],
    ]
    for size in (axial, objects.total_size[at]):
        early, late = size[:, _EARLY].mean(axis=1), size[:, _LATE].mean(axis=1)
        features += [early, late, late - early]  # the last is the decay
    return features


def _of_the_fit(sources: Sources, objects: _Objects) -> list[Floats]:
    early, _, _, middle, _, late = np.log(sources.energy).T
    is_supported = sources.n_objects[:, None] - 1 == MODEL
    return [
        np.where(is_supported, objects.log_odds, _HOPELESS).max(axis=1),
        *(objects.log_odds[:, model == MODEL].max(axis=1) for model in (1, 2)),
        *(early, late, late - early, middle - early),
        *np.log(sources.misfit).T,
        sources.n_objects.astype(float),
    ]


def _heavy_tailed(found: Agreement) -> Floats:
    """The log-likelihood, with a Student-t's tail in place of the normal's exp(-chi^2 / 2)."""
    return np.asarray(
        found.log_likelihood + found.chi_square / 2 - 14 * np.log1p(found.chi_square / 12)
    )
