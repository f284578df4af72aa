"""The munitions to look for, in a site's own units."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from dss_core.arrays import Floats
from dss_core.classify.munitions import Library
from dss_core.emi.formats import read_library
from dss_core.emi.library import MeasuredItem, built_in_items
from dss_core.emi.munition_types import type_key, type_name, types_of
from dss_core.errors import InputError, check_range, look_up
from dss_core.tables.reading import Source, TableLike
from dss_core.tables.writing import to_csv

LibraryLike: TypeAlias = "TableLike | Mapping[str, ArrayLike] | list[MeasuredItem]"


def own_items(library: "LibraryLike | None", time_ms: Floats) -> list[MeasuredItem]:
    """From a table, or from each item's name and its (axis, gate) array at these gates."""
    if library is None:
        return []
    if isinstance(library, list | tuple):
        if not all(isinstance(item, MeasuredItem) for item in library):
            raise InputError(
                "A library that is a list must hold MeasuredItems. Name built-in ones in `items`.",
                field="library",
            )
        return list(library)
    if not isinstance(library, Mapping):
        return read_library(Source.of(library, "the library"))
    items = []
    for name, values in library.items():
        curves = np.asarray(values)
        if curves.shape != (3, len(time_ms)) or curves.dtype.kind not in "iuf":
            raise InputError(
                f"'{name}' needs numbers for L1, L2 and L3 at each of {len(time_ms)} gates, but "
                f"has shape {curves.shape}.",
                field="library",
            )
        items.append(MeasuredItem(str(name), tuple(time_ms.tolist()), *curves.tolist()))
    return items


def with_unchosen(
    expected: dict[str, Floats],
    time_ms: Floats,
    to_built_in: float | None,
    *,
    is_named: bool,
    depths_m: Mapping[str, float],
    dug_up: tuple[str, ...] = (),
) -> Library:
    """A depth may be set by any name of a type. Where two set one type's, the deeper holds."""
    types, depths = {name: name for name in types_of(expected)}, dict[str, float]()
    for item, depth_m in depths_m.items():
        kind = type_key(look_up("The munition", type_name(item), types))
        check_range("The clearance depth", depth_m, 0.01, 3)
        depths[kind] = max(depth_m, depths.get(kind, 0))
    library = Library.around(expected, time_ms, to_built_in)
    return replace(library, is_named=is_named, depths_m=depths, dug_up=dug_up)


def library_for(
    name: str,
    time_ms: Floats,
    items: Sequence[str],
    own: Sequence[MeasuredItem],
    to_built_in: float | None,
) -> dict[str, Floats]:
    """Each munition's (axis, gate) curves. With none named or given, all the built-in ones."""
    if not items and not own:
        items = [*built_in_items()]
    chosen = [look_up("item", item, built_in_items()) for item in items]
    if to_built_in is not None:
        check_range("to_built_in", to_built_in, 1e-30, 1e30)
    elif chosen or any(item.to_built_in for item in own):
        raise InputError(
            f"The units of {name} are unknown, so it cannot be matched to the built-in library. "
            "Give the factor to the built-in units (--to-built-in), or a library in its own "
            "units (--library).",
            field="to_built_in",
        )
    factor = to_built_in or 1
    library = {item.name: item.curves(time_ms) / factor for item in chosen}
    for mine in own:  # one with a factor of its own gives its curves in the built-in units
        library[mine.name] = mine.curves(time_ms) / (factor if mine.to_built_in else 1)
    return library


def library_table(items: Sequence[MeasuredItem]) -> bytes:
    """As CSV, which `own_items` reads back."""
    columns: dict[str, list[object]] = {"item": [i.name for i in items for _ in i.time_ms]}
    for name in ("time_ms", "L1", "L2", "L3"):
        columns[name] = [value for item in items for value in getattr(item, name)]
    return to_csv(columns)
