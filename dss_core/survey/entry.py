"""From a survey's file or arrays to its DDD and its ranking, as every caller gets them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePath

import numpy as np

from dss_core.arrays import Ints
from dss_core.classify.classifier import (
    Scores,
    Seeding,
    score_with_seeds,
    score_without_soundings,
    with_own_scores,
)
from dss_core.classify.learning import loading_meanwhile
from dss_core.classify.munitions import Munitions, munitions_at
from dss_core.classify.seeds import Site, fit_batch
from dss_core.classify.sources import Sources, sources_from_curves
from dss_core.classify.windows import Windows
from dss_core.emi.formats import is_sensor_file, read_sensor
from dss_core.emi.sensors import Sensor
from dss_core.errors import InputError
from dss_core.runtime.executor import Runner, run_tasks
from dss_core.survey.anomalies import LOST_IN_NOISE, Anomalies, analyse_batch
from dss_core.survey.formats import seeded
from dss_core.survey.formats.any_layout import SurveyLike, read_any
from dss_core.survey.formats.library import LibraryLike, library_for, own_items, with_unchosen
from dss_core.survey.formats.recording import Recording
from dss_core.survey.formats.soundings import soundings_of
from dss_core.survey.inputs import Batches, Polarizabilities, Soundings, Survey
from dss_core.survey.ranked_list import (
    Method,
    RankingOptions,
    by_library_match,
    by_scores,
)
from dss_core.survey.show.analysis import SurveyAnalysis
from dss_core.survey.site import SiteAnalysis, analyse_site
from dss_core.tables.reading import Source, TableLike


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
    stored = read_any(source, name, converted)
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
    ranking: Method = "classifier",
    channels: tuple[int, int] | None = None,
    clearance_depths_m: Mapping[str, float] | None = None,
    random_seed: int = 0,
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
    random_seed : fixes the synthetic seeds, and so the ranking.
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
    return Workup(survey, items=items, library=library, options=options, run=run).ranked()


class Workup:
    """`analyse_survey` in its steps, for a caller that shows the DDD before the ranking is done.

    Bad input is refused here, before any work. Each step is done once, when it is first needed.
    """

    def __init__(
        self,
        survey: "Survey | SurveyLike",
        *,
        items: str | Sequence[str] = (),
        library: "LibraryLike | None" = None,
        options: RankingOptions,
        run: Runner = run_tasks,
    ) -> None:
        self.survey = survey = survey if isinstance(survey, Survey) else read_survey(survey)
        self._options, self._run = options, run
        self._own = own_items(library, survey.time_ms)
        names = [items] if isinstance(items, str) else list(items)
        self._library = with_unchosen(
            library_for(survey.name, survey.time_ms, names, self._own, survey.to_built_in),
            survey.time_ms,
            survey.to_built_in,
            is_named=bool(names or self._own),
            depths_m=options.clearance_depths_m,
        )
        options.check_for(survey)

    @cached_property
    def anomalies(self) -> Anomalies:
        """Every anomaly's objects and quality, or the reason that it cannot be analysed."""
        if isinstance(self.survey, Polarizabilities):
            return self.survey.anomalies
        return Anomalies.joined(self._run(analyse_batch, Batches(self._soundings)))

    @cached_property
    def rated(self) -> SurveyAnalysis:
        """The DDD, with the report's ranking, which needs no seeds."""
        survey, site = self.survey, self._site
        return SurveyAnalysis(
            site=site,
            ranked=by_library_match(site, self.anomalies, self._options),
            munitions=self._munitions if isinstance(survey, Soundings) else None,
            setup=survey.setup if isinstance(survey, Soundings) else None,
            to_built_in=survey.to_built_in,
            own_items=self._own,
            easting=survey.easting,
            northing=survey.northing,
            synthetic=survey.synthetic,
            warnings=survey.warnings,
        )

    @cached_property
    def seeding(self) -> Seeding:
        return Seeding(self._ground, self._munitions, self._options.random_seed)

    def ranked(self) -> SurveyAnalysis:
        if self._options.method != "classifier":
            return self.rated
        if isinstance(self.survey, Soundings):
            batches = self.seeding
            with loading_meanwhile():
                fitted = Sources.joined(self._run(fit_batch, batches))
            return self._by_seeded_scores(score_with_seeds(self.seeding, fitted), "classifier")
        time_ms = self.survey.time_ms
        windows = Windows.of(time_ms)
        curves = self.anomalies.polarizabilities[self._rankable]
        sources = sources_from_curves(curves, time_ms, windows)
        munitions = munitions_at(sources, windows, self._library)
        ranked = by_scores(
            score_without_soundings(sources, windows, munitions),
            method="classifier",
            problems=self._problems,
            sources=sources,
            windows=windows,
            munitions=munitions,
            seeding=None,
        )
        return replace(self.rated, ranked=ranked)

    def write_seeded_soundings(self, path: Path) -> None:
        """As HDF5, for another classifier to score together with the survey's own."""
        seeded.write_seeded(path, self._soundings, self._rankable, self.seeding)

    def ranked_by(self, scores: TableLike, *, toi_score: str | None) -> SurveyAnalysis:
        """By another classifier's `id` and `score` for every anomaly and every seed."""
        of_seeds, ids = seeded.seed_ids(self.seeding), self.survey.ids
        needed = [*(ids[anomaly] for anomaly in self._rankable), *of_seeds]
        found = seeded.read_scores(Source.of(scores), [*ids, *of_seeds], needed, toi_score)
        own = with_own_scores(self.seeding, *np.split(found, [len(self._rankable)]))
        return self._by_seeded_scores(own, "your own scores")

    def _by_seeded_scores(self, scores: Scores, method: Method) -> SurveyAnalysis:
        site = self.seeding.site
        ranked = by_scores(
            scores,
            method=method,
            problems=self._problems,
            sources=site.sources,
            windows=site.windows,
            munitions=self.seeding.munitions,
            seeding=self.seeding,
        )
        return replace(self.rated, ranked=ranked)

    @cached_property
    def _site(self) -> SiteAnalysis:
        survey, name = self.survey, PurePath(self.survey.name).stem
        return analyse_site(
            name, survey.ids, survey.time_ms, self.anomalies, self._library.expected
        )

    @cached_property
    def _ground(self) -> Site:
        setup, anomalies = self._soundings.setup, self.anomalies
        assert anomalies.sources is not None and anomalies.windowed is not None  # from soundings
        return Site(
            sensor=setup.sensor,
            windows=setup.background.windows,
            data=anomalies.windowed[self._rankable],
            sources=anomalies.sources[self._rankable],
        )

    @cached_property
    def _munitions(self) -> Munitions:
        return munitions_at(self._ground.sources, self._ground.windows, self._library)

    @property
    def _soundings(self) -> Soundings:
        if not isinstance(self.survey, Soundings):
            raise InputError(f"{self.survey.name} holds no soundings to bury seeds in.")
        return self.survey

    @cached_property
    def _problems(self) -> list[str]:
        """A faint sounding has no reliable polarizabilities, but seeds show what it can hold."""
        return ["" if each == LOST_IN_NOISE else each for each in self._site.problems]

    @cached_property
    def _rankable(self) -> Ints:
        return np.flatnonzero([not problem for problem in self._problems])
