"""A register of planted seeds, and the anomaly that each of them gave."""

from collections import Counter
from dataclasses import replace

import numpy as np

from dss_core.arrays import Floats
from dss_core.errors import InputError
from dss_core.stopdig.ids import IdIndex
from dss_core.stopdig.settings import FARTHEST_SEED_M
from dss_core.stopdig.usability import PlantedSeed
from dss_core.tables.numbers import is_dummy, read_metres, refuse_cells, require_numbers
from dss_core.tables.reading import Source, Table, plain, read_named_columns

_NEEDED = {"type": ("seed_type", "item", "item_type", "munition")}
_OPTIONAL = {
    "seed": ("seed_id", "seed_no", "seed_name", "name", "id"),
    "target_id": ("anomaly_id", "flag", "flag_id", "anomaly", "target"),
    "easting": ("easting_m", "east", "x"),
    "northing": ("northing_m", "north", "y"),
    "depth": ("depth_m", "depth_cm", "depth_mm", "depth_ft", "depth_in", "burial_depth"),
    "owner": ("whose", "planted_by", "placed_by", "programme", "program"),
}
_MOST_SEEDS = 10_000
_ELSEWHERE_M = 100  # a register none of whose seeds lies this near an anomaly is of another site


def read_register(
    source: Source, ids: list[str], flags_m: Floats | None
) -> list[tuple[PlantedSeed, float]]:
    """Each seed, with the list's row as its `entry`, and the distance to that anomaly's flag.

    A seed that names its anomaly has that one. Any other has the nearest. `flags_m` is
    (row, easting and northing), or None if the list has no coordinates.
    """
    table, headers = read_named_columns(source, _NEEDED, _OPTIONAL, _MOST_SEEDS)
    first_cells = next(iter(table.columns.values()))
    table = table.only([i for i, cell in enumerate(first_cells) if not _is_aside(cell)])
    seeds = _seeds(table, headers)
    has_places = flags_m is not None and "easting" in headers and "northing" in headers
    if not has_places and not {"target_id", "seed"} & headers.keys():
        raise InputError(
            f"The seeds of {source.name} cannot be found in the list. Give both files an easting "
            "and a northing, or give the register a column target_id."
        )
    naming = headers.get("target_id") or (None if has_places else headers["seed"])
    named = IdIndex(ids).places_of(table.columns[naming]) if naming else np.full(len(seeds), -1)
    found, least_m = [], np.inf
    for seed, row in zip(seeds, named.tolist(), strict=True):
        apart_m = np.full(len(ids), np.inf)
        if flags_m is not None and has_places:
            apart_m = np.nan_to_num(
                np.hypot(*(flags_m - seed.place_m).T), nan=np.inf, posinf=np.inf
            )
        least_m = min(least_m, apart_m.min())
        if row >= 0:
            found.append((replace(seed, entry=row), np.nan_to_num(apart_m[row], posinf=0).item()))
        elif apart_m.min() <= FARTHEST_SEED_M:
            found.append((replace(seed, entry=int(apart_m.argmin())), float(apart_m.min())))
        else:
            found.append((seed, np.inf))
    if has_places and least_m > _ELSEWHERE_M:
        raise InputError(
            f"No seed of {source.name} lies within {_ELSEWHERE_M} m of an anomaly. Are the two "
            "files of one site, and in the same coordinates, in metres?"
        )
    return found


def _is_aside(first_cell: str) -> bool:
    return plain(first_cell) in ("total", "totals", "grand total")


def _seeds(table: Table, headers: dict[str, str]) -> list[PlantedSeed]:
    n = len(table.row_numbers)

    def texts(role: str) -> list[str]:
        return table.columns[headers[role]] if role in headers else [""] * n

    def coordinates(role: str) -> list[float]:
        if role not in headers:
            return [np.nan] * n
        values = require_numbers(table, headers[role])
        refuse_cells(table, headers[role], is_dummy(values), "a measured number")
        return [*values.tolist()]

    refuse_cells(table, headers["type"], np.array(texts("type")) == "", "the seed's type")
    names = [name or f"Seed {number}" for number, name in enumerate(texts("seed"), 1)]
    for name, times in Counter(names).most_common(1):
        if times > 1:
            raise InputError(f"{table.name} has the seed '{name}' {times} times.")
    depths_m = read_metres(table, headers["depth"]) if "depth" in headers else np.full(n, np.nan)
    places_m = zip(coordinates("easting"), coordinates("northing"), strict=True)
    return [
        PlantedSeed(name=name, kind=kind, owner=owner, place_m=place_m, depth_m=abs(depth_m))
        for name, kind, owner, place_m, depth_m in zip(
            names, texts("type"), texts("owner"), places_m, depths_m.tolist(), strict=True
        )
    ]
