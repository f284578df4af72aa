"""Sites, from upload to DDD and dig list."""

import io
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import structs

from dss_core.classify.classifier import Seeding
from dss_core.classify.seeds import SeedBatch, fit_batch
from dss_core.classify.sources import Sources
from dss_core.emi.formats import read_library
from dss_core.emi.library import built_in_items
from dss_core.emi.sensors import Sensor
from dss_core.errors import InputError
from dss_core.forecast.formats.simulated_site import truth_table, write_soundings
from dss_core.forecast.presets import EXAMPLE
from dss_core.forecast.simulated_site import SimulatedSite
from dss_core.runtime import uploads
from dss_core.runtime.cache import cached
from dss_core.runtime.executor import run_briefly
from dss_core.runtime.jobs import Job
from dss_core.runtime.uploads import Upload
from dss_core.stopdig.calibration import first_stop
from dss_core.stopdig.dig_list import Outcome
from dss_core.stopdig.uploaded import ListSpec
from dss_core.survey.anomalies import Anomalies, Batch, SoundingFit, analyse_batch, fit_of_first
from dss_core.survey.entry import Workup, read_survey
from dss_core.survey.formats import dig_list as site_dig_list
from dss_core.survey.formats.columns import Kind
from dss_core.survey.formats.library import library_for, own_items
from dss_core.survey.inputs import Batches, Soundings, Survey
from dss_core.survey.ranked_list import Method, RankingOptions
from dss_core.survey.show.analysis import SurveyAnalysis
from dss_core.survey.site import ChannelCheck
from dss_core.tables.writing import to_csv

_MOST_BATCHES_TO_WAIT_FOR, _MOST_SEED_BATCHES_TO_WAIT_FOR = 6, 30


@dataclass(frozen=True)
class SiteSpec:
    """Soundings or polarizabilities, and the user's say on them. None leaves it to the file."""

    file: Upload
    kind: Kind = "soundings"
    sensor: str | Sensor | None = None
    height_m: float | None = None
    to_built_in: float | None = None
    items: tuple[str, ...] = ()
    library: Upload | None = None
    results: Upload | None = None
    is_example: bool = False
    ranking: Method = "classifier"
    first_channel: int | None = None
    last_channel: int | None = None
    clearance_depths_m: dict[str, float] = field(default_factory=dict)


def example() -> SiteSpec:
    spec = _example()
    # Uploads are kept for a limited time. Simulating again gives the same bytes.
    return spec if spec.file.exists() else _simulate_example()


def _simulate_example() -> SiteSpec:
    toi, clutter = (
        [structs.replace(target, count=target.count // part) for target in side]
        for side, part in ((EXAMPLE.toi, 3), (EXAMPLE.clutter, 5))
    )
    site = SimulatedSite.of(structs.replace(EXAMPLE, toi=tuple(toi), clutter=tuple(clutter)))
    with tempfile.TemporaryDirectory() as scratch:
        write_soundings(site, Path(scratch, "site.h5"))
        file = uploads.store("Example site.h5", io.BytesIO(Path(scratch, "site.h5").read_bytes()))
    name = "example-truth.csv"
    truth = uploads.store(name, io.BytesIO(truth_table(site, name)))
    return SiteSpec(
        file, items=tuple(target.item for target in toi), results=truth, is_example=True
    )


_example = cached(_simulate_example)


def _survey(spec: SiteSpec) -> Survey:
    path = spec.file.path()
    return read_survey(
        path,
        sensor=spec.sensor,
        height_m=spec.height_m,
        to_built_in=spec.to_built_in,
        name=spec.file.name,
        converted=path.with_suffix(".soundings.h5"),
    )


def soundings(spec: SiteSpec) -> Soundings:
    survey = _survey(spec)
    assert isinstance(survey, Soundings)  # callers go by `spec.kind`
    return survey


def munition_names(spec: SiteSpec) -> list[str]:
    own = read_library(spec.library.source(), None) if spec.library else []
    return [*dict.fromkeys([*spec.items, *(item.name for item in own)])] or [*built_in_items()]


def inversion_job(spec: SiteSpec) -> Job[Batch, Anomalies]:
    survey = soundings(spec)
    return Job(analyse_batch, Batches(survey), (spec.file.sha256, survey.setup.sensor))


def needs_a_job(spec: SiteSpec) -> bool:
    """Also raises whatever would make the job's work useless, before it is started."""
    if spec.kind != "soundings":
        return False
    survey = soundings(spec)
    own = own_items(spec.library.source() if spec.library else None, survey.time_ms)
    library_for(survey.name, survey.time_ms, spec.items, own, survey.to_built_in)
    return len(Batches(survey)) > _MOST_BATCHES_TO_WAIT_FOR


def rating(spec: SiteSpec) -> SurveyAnalysis:
    """The DDD, which neither waits for the seeds nor depends on the choice of ranking."""
    return _rating(replace(_without_seed_choices(spec), ranking="L123", results=None))


def _without_seed_choices(spec: SiteSpec) -> SiteSpec:
    return replace(spec, first_channel=None, last_channel=None, clearance_depths_m={})


@cached
def _rating(spec: SiteSpec) -> SurveyAnalysis:
    return _workup(spec).rated


def result(spec: SiteSpec) -> SurveyAnalysis:
    """With the ranking that was chosen."""
    return _result(replace(spec, results=None))


@cached
def _result(spec: SiteSpec) -> SurveyAnalysis:
    return _workup(spec).ranked()


def _workup(spec: SiteSpec) -> Workup:
    def run(function: Callable[[Any], Any], tasks: Sequence[Any]) -> list[Any]:
        if function is analyse_batch:
            return _inversions(spec)
        if len(tasks) <= _MOST_SEED_BATCHES_TO_WAIT_FOR:
            return run_briefly(function, tasks)
        if len(finished := [*seeding_job(spec).results()]) < len(tasks):
            raise InputError("The anomalies are not ranked yet. Press “Bury and rank the seeds”.")
        return finished

    survey = _survey(spec)
    library = spec.library.source() if spec.library else None
    options = _options(spec, survey)
    return Workup(survey, items=spec.items, library=library, options=options, run=run)


def _options(spec: SiteSpec, survey: Survey) -> RankingOptions:
    """The page keeps what was typed for the other rankings, so only this one's is passed on."""
    if spec.ranking == "classifier":
        return RankingOptions(clearance_depths_m=spec.clearance_depths_m)
    first, last = spec.first_channel, spec.last_channel
    if first is None and last is None:
        return RankingOptions(spec.ranking)
    channels = (1 if first is None else first, len(survey.time_ms) if last is None else last)
    return RankingOptions(spec.ranking, channels)


class _SeedBatches(Sequence[SeedBatch]):
    """A page asks after its job every second, so no seed is drawn until one is needed."""

    def __init__(self, spec: SiteSpec) -> None:
        self._spec = spec

    @cached_property
    def _seeding(self) -> Seeding:
        return _workup(self._spec).seeding

    def __len__(self) -> int:
        return _n_seed_batches(self._spec)

    def __getitem__(self, index: Any) -> Any:
        return self._seeding[index]


@cached
def _n_seed_batches(spec: SiteSpec) -> int:
    return len(_workup(spec).seeding)


def seeding_job(spec: SiteSpec) -> Job[SeedBatch, Sources]:
    spec = replace(spec, results=None, first_channel=None, last_channel=None)
    return Job(fit_batch, _SeedBatches(spec), spec)


def needs_a_seeding_job(spec: SiteSpec) -> bool:
    has_seeds = spec.kind == "soundings" and spec.ranking == "classifier"
    return has_seeds and len(seeding_job(spec).tasks) > _MOST_SEED_BATCHES_TO_WAIT_FOR


def _inversions(spec: SiteSpec) -> list[Anomalies]:
    """They are kept apart from the analysis, so that a change of library does not repeat them."""
    job = inversion_job(spec)
    if len(job.tasks) <= _MOST_BATCHES_TO_WAIT_FOR:
        return _at_once(
            SiteSpec(spec.file, sensor=spec.sensor, height_m=spec.height_m, to_built_in=1)
        )
    if len(finished := [*job.results()]) < len(job.tasks):
        raise InputError("Some inversions are no longer in the cache. Invert the soundings again.")
    return finished


@cached
def _at_once(spec: SiteSpec) -> list[Anomalies]:
    return run_briefly(analyse_batch, Batches(soundings(spec)))


def channel_check(spec: SiteSpec) -> ChannelCheck | None:
    return result(spec).check_channels(spec.results.source()) if spec.results else None


def sounding_fit(spec: SiteSpec, entry: int) -> SoundingFit:
    return fit_of_first(soundings(spec).batch(entry, entry + 1))


def dig_list(spec: SiteSpec, name: str) -> bytes:
    return result(spec).dig_list_file(name)


def for_stop_dig(spec: SiteSpec) -> ListSpec:
    """The example comes dug as far as an analyst would first go, so that it has a verdict."""
    analysis, results = result(spec), spec.results
    site, ranked = analysis.site, analysis.ranked
    name = f"{site.metrics.site} dig list.csv"
    if spec.is_example and results:
        found = site_dig_list.outcomes(name, site.ids, results.source())
        unranked = [i for i, problem in enumerate(ranked.problems) if problem]
        first = ranked.order[: first_stop(found[ranked.order] == Outcome.TOI)].tolist()
        dug = sorted({*unranked, *ranked.look_alikes, *first})
        table = to_csv(
            {"id": [site.ids[i] for i in dug], "result": [Outcome(found[i]).name for i in dug]}
        )
        results = uploads.store("example-results.csv", io.BytesIO(table))
    files = (uploads.store(name, io.BytesIO(dig_list(spec, name))), *filter(None, [results]))
    return ListSpec(files, synthetic=analysis.synthetic)
