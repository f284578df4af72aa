"""Sites, from upload to DDD."""

import io
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from msgspec import structs

from dss_core.emi.formats import read_library
from dss_core.emi.library import MeasuredItem, built_in_items
from dss_core.emi.munition_types import types_of
from dss_core.emi.sensors import Sensor
from dss_core.errors import InputError
from dss_core.forecast.formats.simulated_site import truth_table, write_soundings
from dss_core.forecast.presets import EXAMPLE
from dss_core.forecast.simulated_site import SimulatedSite
from dss_core.runtime import uploads
from dss_core.runtime.cache import cached, held
from dss_core.runtime.executor import Runner, run_briefly
from dss_core.runtime.jobs import Job
from dss_core.runtime.uploads import Upload
from dss_core.survey.anomalies import Anomalies, Batch, analyse_batch
from dss_core.survey.decisions import NOTHING_DECIDED, Decisions
from dss_core.survey.entry import read_survey
from dss_core.survey.formats.columns import Kind
from dss_core.survey.formats.library import library_for
from dss_core.survey.inputs import Batches, Soundings, Survey
from dss_core.survey.ranked_list import Method, RankingOptions
from dss_core.survey.repairs import Repair
from dss_core.survey.show.analysis import SurveyAnalysis
from dss_core.survey.workup import Workup

_MOST_BATCHES_TO_WAIT_FOR = 6


@dataclass(frozen=True)
class SiteSpec:
    """Soundings or polarizabilities, and the user's say on them. None leaves it to the file."""

    file: Upload
    kind: Kind = "soundings"
    sensor: str | Sensor | None = None
    height_m: float | None = None
    to_built_in: float | None = None
    repairs: tuple[Repair, ...] = ()
    items: tuple[str, ...] = ()
    library: Upload | None = None
    results: Upload | None = None
    is_example: bool = False
    ranking: Method = "classifier"
    first_channel: int | None = None
    last_channel: int | None = None
    clearance_depths_m: dict[str, float] = field(default_factory=dict)
    random_seed: int = 0
    decisions: Decisions = NOTHING_DECIDED
    earlier_files: tuple[str, ...] = ()  # by SHA-256: from before some flags were measured again

    def as_read(self) -> "SiteSpec":
        """Without all that bears only on the ranking."""
        return SiteSpec(
            file=self.file,
            kind=self.kind,
            sensor=self.sensor,
            height_m=self.height_m,
            to_built_in=self.to_built_in,
            repairs=self.repairs,
            items=self.items,
            library=self.library,
        )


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


def survey_of(spec: SiteSpec) -> Survey:
    spec.file.path()  # so that a file that has gone is reported
    return _read(replace(spec.as_read(), items=(), library=None))


@held
def _read(spec: SiteSpec) -> Survey:
    path = spec.file.path()
    return read_survey(
        path,
        sensor=spec.sensor,
        height_m=spec.height_m,
        to_built_in=spec.to_built_in,
        repairs=spec.repairs,
        name=spec.file.name,
        converted=path.with_suffix(".soundings.h5"),
    )


def soundings(spec: SiteSpec) -> Soundings:
    survey = survey_of(spec)
    assert isinstance(survey, Soundings)  # callers go by `spec.kind`
    return survey


def own_library(spec: SiteSpec) -> list[MeasuredItem]:
    return read_library(spec.library.source()) if spec.library else []


def munition_types(spec: SiteSpec) -> list[str]:
    named = [*spec.items, *(item.name for item in own_library(spec))] or [*built_in_items()]
    return types_of([*named, *(each.name for each in spec.decisions.additions)])


def inversion_job(spec: SiteSpec) -> Job[Batch, Anomalies]:
    survey = soundings(spec)
    repairs = [each.what for each in spec.repairs]
    return Job(analyse_batch, Batches(survey), (spec.file.sha256, survey.setup.sensor, repairs))


def needs_a_job(spec: SiteSpec) -> bool:
    """Also raises whatever would make the job's work useless, before it is started."""
    if spec.kind != "soundings":
        return False
    survey = soundings(spec)
    library_for(survey.name, survey.time_ms, spec.items, own_library(spec), survey.to_built_in)
    return len(Batches(survey)) > _MOST_BATCHES_TO_WAIT_FOR


def rating(spec: SiteSpec) -> SurveyAnalysis:
    """The DDD, which neither waits for the seeds nor depends on the choice of ranking."""
    return _rating(spec.as_read())


@cached
def _rating(spec: SiteSpec) -> SurveyAnalysis:
    return workup(spec).rated


def workup(spec: SiteSpec, *, fit_seeds: Runner = run_briefly) -> Workup:
    def run(function: Callable[[Any], Any], tasks: Sequence[Any]) -> Iterable[Any]:
        return _inversions(spec) if function is analyse_batch else fit_seeds(function, tasks)

    return Workup(
        survey_of(spec),
        items=spec.items,
        library=own_library(spec),
        options=ranking_options(spec),
        decisions=spec.decisions,
        run=run,
    )


def ranking_options(spec: SiteSpec) -> RankingOptions:
    """The page keeps what was typed for the other rankings, so only this one's is passed on."""
    if spec.ranking == "classifier":
        depths_m = spec.clearance_depths_m
        return RankingOptions(clearance_depths_m=depths_m, random_seed=spec.random_seed)
    first, last = spec.first_channel, spec.last_channel
    if first is None and last is None:
        return RankingOptions(spec.ranking)
    n_gates = len(survey_of(spec).time_ms)
    return RankingOptions(
        spec.ranking, (1 if first is None else first, n_gates if last is None else last)
    )


def _inversions(spec: SiteSpec) -> list[Anomalies]:
    """They are kept apart from the analysis, so that a change of library does not repeat them."""
    job = inversion_job(spec)
    if len(job.tasks) <= _MOST_BATCHES_TO_WAIT_FOR:
        return _at_once(
            SiteSpec(
                spec.file,
                sensor=spec.sensor,
                height_m=spec.height_m,
                to_built_in=1,
                repairs=spec.repairs,
            )
        )
    if len(finished := [*job.results()]) < len(job.tasks):
        raise InputError("Some inversions are no longer in the cache. Invert the soundings again.")
    return finished


@cached
def _at_once(spec: SiteSpec) -> list[Anomalies]:
    return run_briefly(analyse_batch, Batches(soundings(spec)))
