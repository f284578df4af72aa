"""The munitions to look for, and what a site's plain matches say of their mix, depth and spread."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import ndtri

from dss_core.arrays import Bools, Floats, Ints
from dss_core.classify.likelihood import Spread
from dss_core.classify.plain_matches import PLAIN_CHI_SQUARE, Match, best_match
from dss_core.classify.sources import Sources
from dss_core.classify.windows import Windows
from dss_core.emi.library import built_in_items
from dss_core.emi.munition_types import type_key
from dss_core.errors import InputError

_LOOSELY = Spread(size=0.35, axis=0.18, decay=0.08, rest=0.06)
_LOOSE_CHI_SQUARE, _USUAL_SIZE_SPREAD, _MOST_VARIATION = 10, 0.2, 2

_FEW_MATCHES = 3
_LEAST_DEPTH_M, _DEPTH_WITHOUT_MATCHES_M = 0.3, 0.35  # for a 37mm
_UNSEEN_MATCHES, _UNSEEN_IN_ALL = 2, 8  # credited to each item, so that none drops out of the mix
_UNEXPECTED_SHARE = 0.05
_LARGER_BY = (3, 10)  # munitions that no library has, as multiples of the largest in it
_LENGTH_OF_A_37MM_M, _LONGEST_M = 0.12, 0.6
LARGE_OBJECT = "large object"
_SAME_SIZE = 1.75  # as a factor either way; a small ISO is 1.35 times a 37mm


@dataclass(frozen=True)
class Library:
    """(axis, gate) curves by name, in the survey's units."""

    expected: dict[str, Floats]
    others: dict[str, Floats] = field(default_factory=dict)  # known, but not said to be here
    is_named: bool = True  # False where `expected` is merely everything that is known
    of_a_37mm: Floats | None = None  # for a scale of length; None at unusual gates
    depths_m: Mapping[str, float] = field(default_factory=dict)  # set by the user, by `type_key`
    dug_up: tuple[str, ...] = ()  # of `expected`: found at this site, so never taken for clutter

    @classmethod
    def around(
        cls, expected: dict[str, Floats], time_ms: Floats, to_built_in: float | None
    ) -> "Library":
        """The classifier also watches for the built-in munitions of every other type."""
        try:
            built_in = {name: item.curves(time_ms) for name, item in built_in_items().items()}
        except InputError:  # the gates lie outside their curves
            return cls(expected)
        factor = to_built_in or _factor_by_namesakes(expected, built_in)
        types = {*map(type_key, expected)}
        others = {
            name: curves / factor
            for name, curves in built_in.items()
            if type_key(name) not in types
        }
        return cls(expected, others, of_a_37mm=built_in["37mm"] / factor)


def _factor_by_namesakes(own: dict[str, Floats], built_in: dict[str, Floats]) -> float:
    """From a library's unknown units to the built-in ones, as its own entries imply.

    It is the median ratio of size over the entries that have a built-in namesake. Without any,
    the smallest entry is taken for a 37mm.
    """

    def size(curves: Floats) -> float:
        return float(np.exp(np.log(curves.sum(axis=0)).mean()))

    by_type = {type_key(name): size(curves) for name, curves in built_in.items()}
    ratios = [
        by_type[type_key(name)] / size(curves)
        for name, curves in own.items()
        if type_key(name) in by_type
    ]
    return float(np.median(ratios or [by_type["37mm"] / min(map(size, own.values()))]))


@dataclass(frozen=True)
class Munitions:
    """Arrays over items: first the `n_expected`, then those that might turn up unannounced."""

    names: list[str]
    n_expected: int
    by_gate: Floats  # (item, axis, gate), in the survey's units
    curves: Floats  # (item, axis, window), in the units of `Windows`
    share: Floats  # of the site's munitions; 0 for an item that is only watched for
    depth_m: Floats  # the clearance depth
    depth_is_set: Bools  # by the user, not by the site's matches
    length_m: Floats
    n_matches: Ints
    variation: float  # a factor, from 1 up, on how much the seeds vary
    is_plain_match: Bools  # over anomalies
    may_be_munition: Bools  # over anomalies: too like one to serve as a host

    @property
    def sizes(self) -> Floats:
        """Each item's L1, summed over the windows."""
        return np.asarray(self.curves[:, 0].sum(axis=1))

    @property
    def smallest(self) -> int:
        """Of the expected items."""
        return int(self.sizes[: self.n_expected].argmin())

    @property
    def of_the_smallest_size(self) -> list[str]:
        """The items, expected or not, that are about as small as the smallest one claimed."""
        apart = np.abs(np.log(self.sizes / self.sizes[self.smallest]))
        return [self.names[item] for item in np.flatnonzero(apart < np.log(_SAME_SIZE))]


@dataclass(frozen=True)
class Items:
    """All that may be seeded, as in `Munitions`, before any of a site's matches are known."""

    names: list[str]
    n_expected: int
    by_gate: Floats
    curves: Floats
    sizes: Floats  # over a 37mm's

    @classmethod
    def of(cls, library: Library, windows: Windows) -> "Items":
        known = np.array([*library.expected.values(), *library.others.values()])
        largest = known[windows.of_curves(known).sum(axis=(1, 2)).argmax()]
        by_gate = np.concatenate([known, np.multiply.outer(_LARGER_BY, largest)])
        by_gate, n_expected = _in_order(by_gate, windows), len(library.expected)
        curves = windows.of_curves(by_gate)
        sizes = curves[:, 0].sum(axis=1)
        if library.of_a_37mm is None:  # then the smallest munition is taken for one
            sizes /= sizes[:n_expected].min()
        else:
            sizes /= windows.of_curves(library.of_a_37mm)[0].sum()
        names = [*library.expected, *library.others, *(LARGE_OBJECT for _ in _LARGER_BY)]
        return cls(names, n_expected, by_gate, curves, sizes)

    def shares(self, seen_m: Sequence[Floats]) -> Floats:
        """`seen_m` holds the depths of each item's plain matches."""
        is_expected = np.arange(len(self.names)) < self.n_expected
        return _shares(np.array([*map(len, seen_m)]), self.sizes, is_expected)

    def depths_m(self, seen_m: Sequence[Floats], set_m: Mapping[str, float]) -> Floats:
        """Each item's clearance depth, which all the expected entries of one type share."""
        depths_m = np.array([_default_depth_m(np.zeros(0), size) for size in self.sizes])
        types = np.array([type_key(name) for name in self.names[: self.n_expected]])
        for kind in np.unique(types).tolist():
            entries = np.flatnonzero(types == kind)
            of_the_type_m = np.concatenate([seen_m[entry] for entry in entries.tolist()])
            by_default_m = _default_depth_m(of_the_type_m, self.sizes[entries].max())
            depths_m[entries] = set_m.get(kind, by_default_m)
        return depths_m


def munitions_at(sources: Sources, windows: Windows, library: Library) -> Munitions:
    """Read the site's own plain matches, which are most of its munitions."""
    expected, others = library.expected, library.others
    if not library.is_named:
        unlikely = _lost_among_clutter(sources, windows, library)
        others = others | {name: expected[name] for name in unlikely}
        expected = {name: curves for name, curves in expected.items() if name not in unlikely}
    items = Items.of(replace(library, expected=expected, others=others), windows)
    sought = items.curves[: items.n_expected]
    match = best_match(sources, windows, sought)
    is_plain = match.is_plain
    seen_m = [match.depth_m[is_plain & (match.item == item)] for item in range(len(items.names))]
    return Munitions(
        names=items.names,
        n_expected=items.n_expected,
        by_gate=items.by_gate,
        curves=items.curves,
        share=items.shares(seen_m),
        depth_m=items.depths_m(seen_m, library.depths_m),
        depth_is_set=np.array([type_key(name) in library.depths_m for name in items.names]),
        length_m=np.minimum(_LENGTH_OF_A_37MM_M * np.cbrt(items.sizes), _LONGEST_M),
        n_matches=np.array([*map(len, seen_m)]),
        variation=_variation(best_match(sources, windows, sought, spread=_LOOSELY)),
        is_plain_match=is_plain,
        may_be_munition=match.chi_square < 2 * PLAIN_CHI_SQUARE,
    )


def _in_order(by_gate: Floats, windows: Windows) -> Floats:
    """With each item's axes as an inversion would order them."""
    order = np.argsort(-windows.of_curves(by_gate).sum(axis=-1), axis=-1, kind="stable")
    return np.take_along_axis(by_gate, order[..., None], axis=-2)


def _default_depth_m(seen_m: Floats, size: float) -> float:
    """Of n depths spread evenly down to D, the deepest is expected at D n / (n + 1).

    So the default is the deepest match's times 1 + 2 / n, which also allows for deep ones that do
    not match plainly. `size` is over a 37mm's. A signal falls as the sixth power of the distance
    from the sensor, which scales the depths that are set for a 37mm.
    """

    def as_hard_as(depth_of_37mm_m: float) -> float:
        return float((depth_of_37mm_m + 0.2) * size ** (1 / 6) - 0.2)

    least_m = np.clip(as_hard_as(_LEAST_DEPTH_M), 0.1, _LEAST_DEPTH_M)
    if len(seen_m) < _FEW_MATCHES or np.isnan(seen_m).any():
        depth_m = np.fmax.reduce(seen_m, initial=as_hard_as(_DEPTH_WITHOUT_MATCHES_M))
    else:
        depth_m = seen_m.max() * (1 + 2 / len(seen_m))
    return float(np.ceil(100 * max(depth_m, least_m) - 1e-6) / 100)


def _shares(n_matches: Ints, sizes: Floats, is_expected: Bools) -> Floats:
    """The expected items go by their matches. Larger ones that nobody named share a twentieth."""
    unseen = np.full(len(sizes), min(_UNSEEN_MATCHES, _UNSEEN_IN_ALL / is_expected.sum()))
    unseen[np.where(is_expected, sizes, np.inf).argmin()] = _UNSEEN_MATCHES
    expected = is_expected * (n_matches + unseen)
    unexpected = ~is_expected & (sizes > 1.5 * sizes[is_expected].min())
    return np.asarray(
        (1 - _UNEXPECTED_SHARE) * expected / expected.sum()
        + _UNEXPECTED_SHARE * unexpected / unexpected.sum()
    )


def _lost_among_clutter(sources: Sources, windows: Windows, library: Library) -> list[str]:
    """Items as small as clutter, which match here no more often than clutter does by chance.

    Covering one would mean digging everything, so that takes the user's word. Decoys of twice and
    half an item's size show how often clutter matches by chance.
    """
    assert library.of_a_37mm is not None  # only the built-in items go unnamed
    half_a_37mm = windows.of_curves(library.of_a_37mm).sum() / 2
    lost = []
    for name, by_gate in library.expected.items():
        curves = windows.of_curves(_in_order(by_gate, windows))
        is_vouched_for = type_key(name) in library.depths_m or name in library.dug_up
        if curves.sum() > half_a_37mm or is_vouched_for:
            continue
        own, *decoys = (
            best_match(sources, windows, by * curves[None]).is_plain.sum() for by in (1, 0.5, 2)
        )
        if own < 2 * max(decoys) + _FEW_MATCHES:
            lost.append(name)
    return [] if len(lost) == len(library.expected) else lost


def _variation(loose: Match) -> float:
    """Objects of a munition's shape and decay show how far its size strays at this site."""
    strays = np.abs(loose.log_size[loose.chi_square < _LOOSE_CHI_SQUARE])
    if len(strays) < 5:
        return 1.0
    spread = np.median(strays) / ndtri(0.75)
    return float(np.clip(spread / _USUAL_SIZE_SPREAD, 1, _MOST_VARIATION))
