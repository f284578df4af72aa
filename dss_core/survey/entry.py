"""From a survey's file or arrays to its DDD and its ranking, as every caller gets them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from dss_core.emi.formats import is_sensor_file, read_sensor
from dss_core.emi.library import built_in_items
from dss_core.emi.sensors import Sensor
from dss_core.errors import InputError, look_up
from dss_core.runtime.executor import Runner, run_tasks
from dss_core.survey.decisions import NOTHING_DECIDED, Decisions
from dss_core.survey.formats.any_layout import SurveyLike, read_any
from dss_core.survey.formats.library import LibraryLike
from dss_core.survey.formats.record import Recipe
from dss_core.survey.formats.recording import Recording
from dss_core.survey.formats.soundings import soundings_of
from dss_core.survey.inputs import Survey
from dss_core.survey.known_items import factor_to, sources_of_one, windows_of
from dss_core.survey.ranked_list import (
    Method,
    RankingOptions,
)
from dss_core.survey.repairs import Repair
from dss_core.survey.show.analysis import SurveyAnalysis
from dss_core.survey.workup import Workup
from dss_core.tables.reading import Source


def read_survey(
    source: SurveyLike,
    *,
    sensor: str | Path | Sensor | None = None,
    height_m: float | None = None,
    to_built_in: float | None = None,
    repairs: Sequence[Repair] = (),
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
    repairs : corrections of the soundings, such as those that a failed self-check suggests.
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
    stored = read_any(source, name, converted)
    if isinstance(stored, Recording):
        if isinstance(sensor, Path) or is_sensor_file(sensor):
            sensor = read_sensor(Source.from_path(str(sensor)))
        return soundings_of(
            stored, sensor=sensor, height_m=height_m, to_built_in=to_built_in, repairs=repairs
        )
    if repairs:
        raise InputError(f"{stored.name} holds polarizabilities, and a repair needs soundings.")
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
    ranking: Method = "classifier",
    channels: tuple[int, int] | None = None,
    clearance_depths_m: Mapping[str, float] | None = None,
    random_seed: int = 0,
    decisions: Decisions = NOTHING_DECIDED,
    run: Runner = run_tasks,
) -> SurveyAnalysis:
    """Invert a survey, rate its difficulty and rank its anomalies, as Site difficulty does.

    Parameters
    ----------
    survey : from `read_survey`, or anything that it reads with no options.
    items : the built-in munitions to look for. With no items and no library, all of them.
    library : your own munitions, in the survey's units: a file or a DataFrame with `item`,
        `time_ms`, `L1`, `L2` and `L3`, or a dict of (axis, gate) arrays at the survey's gates.
    ranking : "classifier", or the report's "L123" or "L1" match, which have no synthetic seeds.
    channels : the first and the last for those matches, counted from 1; by default, automatic.
    clearance_depths_m : how deep to seed each munition, by name. By default, a little deeper than
        its deepest match at the site.
    random_seed : fixes how the classifier is taught. The synthetic seeds do not depend on it.
    decisions : the analyst's additions to the library, overrides and threshold.
    run : what carries out the inversions; by default, a thread for each core.

    Returns
    -------
    A `SurveyAnalysis`.

    Examples
    --------
    >>> import numpy as np
    >>> from dss_core import Buried, find_sensor, read_survey, simulate_sounding
    >>> data = [simulate_sounding([Buried(item, 0, 0, 0.2)]) for item in ("20mm", "37mm")]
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
    options = RankingOptions(
        method=ranking,
        channels=channels,
        clearance_depths_m=dict(clearance_depths_m or {}),
        random_seed=random_seed,
    )
    survey = survey if isinstance(survey, Survey) else read_survey(survey)
    return Workup(
        survey, items=items, library=library, options=options, decisions=decisions, run=run
    ).ranked()


def units_factor(survey: "Survey | SurveyLike", anomaly: str, item: str) -> float:
    """Find the factor to the built-in units, from a sounding over a known item.

    It is only as good as the built-in curves, which are approximate.

    Parameters
    ----------
    survey : from `read_survey`, or anything that it reads with no options.
    anomaly : the ID of that sounding, which may be from a test pit or a verification strip.
    item : the built-in munition that lies under it, such as "ISO Small".

    Returns
    -------
    The factor, to give as `to_built_in`.

    Examples
    --------
    >>> import numpy as np
    >>> from dss_core import Buried, find_sensor, simulate_sounding
    >>> data = 50 * simulate_sounding([Buried("ISO Small", 0, 0, 0.15)])
    >>> noise = np.random.default_rng(0).normal(0, 1e-3, (9, *data.shape))
    >>> arrays = {"time_ms": find_sensor("MetalMapper").time_ms, "sensor": "MetalMapper"}
    >>> arrays |= {"id": ["pit"], "data": data + noise[:1], "background": noise[1:]}
    >>> units_factor(arrays, "pit", "ISO Small")
    0.02
    """
    survey = survey if isinstance(survey, Survey) else read_survey(survey)
    known = look_up("item", item, built_in_items())
    sources = sources_of_one(survey, anomaly)
    return factor_to(known.curves(survey.time_ms), sources, windows_of(survey), anomaly, known.name)


def workup_of(recipe: Recipe, path: Path, *, run: Runner = run_tasks) -> Workup:
    """`path` must hold the very bytes that the recipe names."""
    recipe.check_soundings(path)
    survey = read_survey(
        path,
        sensor=recipe.sensor,
        height_m=recipe.height_m,
        to_built_in=recipe.to_built_in,
        repairs=recipe.repairs,
    )
    return Workup(
        survey,
        items=recipe.items,
        library=[*recipe.own_items],
        options=recipe.options,
        decisions=recipe.decisions,
        run=run,
    )
