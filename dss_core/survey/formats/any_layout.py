"""Choosing the reader for a survey: by its type, and then by its columns."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from numpy.typing import ArrayLike

from dss_core.errors import InputError
from dss_core.survey.formats.arrays import read_arrays
from dss_core.survey.formats.columns import kind_of, kind_of_table
from dss_core.survey.formats.polarizabilities import read_polarizabilities
from dss_core.survey.formats.recording import Recording
from dss_core.survey.formats.soundings import read_recording
from dss_core.survey.inputs import Polarizabilities
from dss_core.tables.reading import Source

if TYPE_CHECKING:
    import pandas as pd

SurveyLike: TypeAlias = "str | Path | pd.DataFrame | Mapping[str, ArrayLike]"

_HEAD_ROWS = 100


def read_any(
    source: SurveyLike, name: str | None, converted: Path | None
) -> Recording | Polarizabilities:
    if isinstance(source, Mapping):
        return read_arrays(name or "the survey", source)
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        name = name or path.name
        if (kind := kind_of(path, name)) == "soundings":
            return read_recording(name, path, converted)
        table = Source(name, Source.from_path(path).content)
    elif hasattr(source, "to_csv"):
        name = name or "the survey"
        if (kind := kind_of_table(Source.of(source.head(_HEAD_ROWS), name))) == "soundings":
            from dss_core.survey.formats import long_csv  # noqa: PLC0415  (it imports pandas)

            return long_csv.from_frame(name, source)
        table = Source.of(source, name)
    else:
        raise InputError(
            f"Give a path, a DataFrame or a dict of named arrays, not {type(source).__name__}."
        )
    if kind == "metrics":
        raise InputError(f"{name} holds sites' metrics and no anomalies. Use read_metrics for it.")
    return read_polarizabilities(table)
