"""A survey that is in memory already, as arrays under the names of the HDF5 layout."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from dss_core.errors import InputError, name_some
from dss_core.survey.formats.notes import Notes, is_note
from dss_core.survey.formats.polarizabilities import polarizabilities_of
from dss_core.survey.formats.recording import (
    MAY_BE_TEXT,
    Recording,
    distinct_ids,
    places_in,
    roles_of,
)
from dss_core.survey.inputs import Polarizabilities


def read_arrays(name: str, given: Mapping[str, ArrayLike]) -> Recording | Polarizabilities:
    """With no `id`, the anomalies are numbered from 1."""
    keys = roles_of(name, given)
    arrays = {role: _array(name, role, given[key]) for role, key in keys.items()}
    values = [arrays[role] for role in ("data", "polarizabilities") if role in arrays]
    if len(values) != 1 or "time_ms" not in arrays:
        raise InputError(
            f"{name} must hold time_ms, and either data or polarizabilities. The names given are "
            f"{name_some([*given], 12) or 'none'}."
        )
    n = len(values[0])
    arrays.setdefault("id", np.arange(1, n + 1))
    if "data" in arrays:
        notes = Notes(name)
        for key in filter(is_note, given):
            notes.add(key, given[key])
        return Recording.of(name, arrays, notes)
    ids, time_ms = distinct_ids(name, arrays["id"]), arrays["time_ms"].ravel().astype(float)
    survey = polarizabilities_of(name, ids, time_ms, values[0].astype(float))
    easting, northing, warnings = places_in(arrays, n)
    return replace(survey, easting=easting, northing=northing, warnings=warnings)


def _array(name: str, role: str, values: ArrayLike) -> np.ndarray:
    try:
        array = np.atleast_1d(np.asanyarray(values))
    except ValueError as error:
        raise InputError(f"{name}: the rows of {role} differ in length.") from error
    if role not in MAY_BE_TEXT and array.dtype.kind not in "iuf":
        raise InputError(f"{name}: {role} must be real numbers, not {array.dtype}.")
    return (
        np.ma.filled(array.astype(float), np.nan) if np.ma.is_masked(array) else np.asarray(array)
    )
