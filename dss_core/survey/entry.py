"""From a survey's file or arrays to its DDD and its ranking, as every caller gets them."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, TypeAlias

from numpy.typing import ArrayLike

from dss_core.arrays import Floats
from dss_core.display.blocks import Answer, Block
from dss_core.display.notebook import Shown
from dss_core.emi.formats import is_sensor_file, read_sensor
from dss_core.emi.library import MeasuredItem
from dss_core.emi.sensors import Sensor
from dss_core.errors import InputError
from dss_core.runtime.executor import Runner, run_tasks
from dss_core.survey import ddd as scale
from dss_core.survey.anomalies import Anomalies, analyse_batch
from dss_core.survey.formats import dig_list as dig_lists
from dss_core.survey.formats.arrays import read_arrays
from dss_core.survey.formats.columns import kind_of, kind_of_table
from dss_core.survey.formats.library import LibraryLike, library_for, own_items
from dss_core.survey.formats.polarizabilities import read_polarizabilities
from dss_core.survey.formats.recording import Recording
from dss_core.survey.formats.soundings import read_recording, soundings_of
from dss_core.survey.inputs import Batches, Polarizabilities, Setup, Soundings, Survey
from dss_core.survey.show import difficulty, frames, site_analysis
from dss_core.survey.show.report import difficulty_report
from dss_core.survey.site import ChannelCheck, SiteAnalysis, analyse_site, check_channels
from dss_core.tables.reading import Source, TableLike

if TYPE_CHECKING:
    import pandas as pd

SurveyLike: TypeAlias = "str | Path | pd.DataFrame | Mapping[str, ArrayLike]"

_HEAD_ROWS = 100


@dataclass(frozen=True, kw_only=True, repr=False)
class SurveyAnalysis(Shown):
    """A survey's difficulty and ranking, with what they were computed from."""

    site: SiteAnalysis  # the metrics, the channel ranges, and arrays over the anomalies
    setup: Setup | None  # the sensor, its height and the noise; None for polarizabilities
    to_built_in: float | None
    own_items: list[MeasuredItem]
    easting: Floats | None
    northing: Floats | None
    synthetic: bool
    warnings: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<SurveyAnalysis of {self.site.metrics.site}: {len(self.site.ids):,} anomalies>"

    @property
    def ddd(self) -> float | None:
        """The dataset degree of difficulty. Polarizabilities alone cannot give it."""
        return self.site.metrics.ddd

    @property
    def category(self) -> str | None:
        return None if self.ddd is None else scale.category(self.ddd)

    @property
    def cannot_analyze(self) -> dict[str, str]:
        """The ID of each anomaly that cannot be ranked, and so must be dug, with the reason."""
        problems = zip(self.site.ids, self.site.problems, strict=True)
        return {name: problem for name, problem in problems if problem}

    def dig_list(self) -> "pd.DataFrame":
        """Cannot-analyze anomalies, then the rest by `rank`. Fill in `result` as they are dug."""
        return frames.dig_list(dig_lists.columns(self.site, self.easting, self.northing))

    def dig_list_file(self, name: str) -> bytes:
        """The same as a file: XLSX if the name ends that way, otherwise CSV."""
        return dig_lists.dig_list(self.site, name, self.easting, self.northing)

    def polarizabilities(self) -> "pd.DataFrame":
        """L1, L2 and L3 of each ranked anomaly's best-matching object, with a row for each gate."""
        return frames.polarizabilities(self.site)

    def metrics(self) -> "pd.DataFrame":
        """Each metric's `value`, on the published scale, beside the `published_median`."""
        return frames.metrics(self.site.metrics)

    def check_channels(self, results: TableLike) -> ChannelCheck:
        """Against dig results: the ROC on the automatic channel ranges, and on all channels."""
        return check_channels(self.site, dig_lists.outcomes(self.site, Source.of(results)))

    def report(self, check: ChannelCheck | None = None) -> bytes:
        """The PDF."""
        details = [*self._details(), site_analysis.roc_before_and_after(check) if check else None]
        return difficulty_report(
            [self.site.metrics], answer=self.answer(), details=details, synthetic=self.synthetic
        )

    def answer(self) -> Answer:
        rated = difficulty.answer(self.site.metrics)
        about = [site_analysis.setup_note(self.setup)] if self.setup else []
        return replace(
            rated, warnings=[*self.warnings, *rated.warnings], notes=[*about, *rated.notes]
        )

    def blocks(self) -> list[Block | None]:
        return [self.answer(), *difficulty.among_published([self.site.metrics]), *self._details()]

    def _details(self) -> list[Block | None]:
        return [site_analysis.channels(self.site), site_analysis.cannot_analyze(self.site)]


def read_survey(
    source: SurveyLike,
    *,
    sensor: str | Path | Sensor | None = None,
    height_m: float | None = None,
    to_built_in: float | None = None,
    name: str | None = None,
    converted: Path | None = None,
) -> Survey:
    """Read soundings, or polarizabilities, from a file, a DataFrame or arrays.

    Parameters
    ----------
    source : a path; a DataFrame with the columns of the CSV file; or a dict of arrays:
        `time_ms`, and optionally `id`, `easting` and `northing`. With those go either `data` and
        `background`, each (sounding, transmitter, receiver, gate), or `polarizabilities`, which
        is (anomaly, axis, gate) or (anomaly, object, axis, gate).
    sensor : a built-in sensor's name, a `Sensor`, or its TOML file. By default, as the file says.
    height_m : of the sensor's base above the ground, in metres. By default, as the file says, or
        else the sensor's usual height. The result states which.
    to_built_in : the factor from the survey's units to those of the built-in munitions.
    name : for messages and reports. By default, the file's.
    converted : where a long CSV is kept as HDF5. If that file exists, it is read instead.

    Returns
    -------
    `Soundings` or `Polarizabilities`, for `analyse_survey`.

    Examples
    --------
    >>> import numpy as np
    >>> time_ms = np.geomspace(0.1, 8, 20)
    >>> curves = np.outer([3, 1, 1], 1 / time_ms)
    >>> read_survey({"time_ms": time_ms, "polarizabilities": [curves, 2 * curves]}).ids
    ['1', '2']
    """
    stored = _read(source, name, converted)
    if isinstance(stored, Recording):
        if isinstance(sensor, Path) or is_sensor_file(sensor):
            sensor = read_sensor(Source.from_path(str(sensor)))
        return soundings_of(stored, sensor=sensor, height_m=height_m, to_built_in=to_built_in)
    if sensor is not None or height_m is not None:
        raise InputError(
            f"{stored.name} holds polarizabilities, so a sensor and its height do not apply.",
            field="height_m" if sensor is None else "sensor",
        )
    return replace(stored, to_built_in=to_built_in)


def analyse_survey(
    survey: "Survey | SurveyLike",
    *,
    items: str | Sequence[str] = (),
    library: "LibraryLike | None" = None,
    run: Runner = run_tasks,
) -> SurveyAnalysis:
    """Invert a survey, rate its difficulty and rank its anomalies, as Site difficulty does.

    Parameters
    ----------
    survey : from `read_survey`, or anything that it reads with no options.
    items : the built-in munitions to look for. With no items and no library, all of them.
    library : your own munitions, in the survey's units: a file or a DataFrame with `item`,
        `time_ms`, `L1`, `L2` and `L3`, or a dict of (axis, gate) arrays at the survey's gates.
    run : what carries out the inversions; by default, a thread for each core.

    Returns
    -------
    A `SurveyAnalysis`.

    Examples
    --------
    >>> import numpy as np
    >>> from dss_core import Buried, find_sensor, read_survey, simulate_sounding
    >>> data = [simulate_sounding([Buried(item, 0, 0, 0.2)]) for item in ("81mm", "37mm")]
    >>> noise = np.random.default_rng(0).normal(0, 1e-4, (12, *data[0].shape))
    >>> arrays = {
    ...     "id": ["A", "B"],
    ...     "time_ms": find_sensor("MetalMapper").time_ms,
    ...     "data": data + noise[:2],
    ...     "background": noise[2:],
    ... }
    >>> survey = read_survey(arrays, sensor="MetalMapper", to_built_in=1)
    >>> analyse_survey(survey, items=["37mm"]).dig_list()[["target_id", "rank", "depth_m"]]
      target_id  rank  depth_m
    0         B     1      0.2
    1         A     2      0.2
    """
    if not isinstance(survey, Survey):
        survey = read_survey(survey)
    own = own_items(library, survey.time_ms)
    names = [items] if isinstance(items, str) else list(items)
    munitions = library_for(survey.name, survey.time_ms, names, own, survey.to_built_in)
    anomalies = invert_survey(survey, run=run)
    site = analyse_site(
        PurePath(survey.name).stem, survey.ids, survey.time_ms, anomalies, munitions
    )
    return SurveyAnalysis(
        site=site,
        setup=survey.setup if isinstance(survey, Soundings) else None,
        to_built_in=survey.to_built_in,
        own_items=own,
        easting=survey.easting,
        northing=survey.northing,
        synthetic=survey.synthetic,
        warnings=survey.warnings,
    )


def invert_survey(survey: Survey, *, run: Runner = run_tasks) -> Anomalies:
    """Every anomaly's objects and quality, or the reason that it cannot be analysed."""
    if isinstance(survey, Polarizabilities):
        return survey.anomalies
    assert isinstance(survey, Soundings)
    return Anomalies.joined(run(analyse_batch, Batches(survey)))


def _read(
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
