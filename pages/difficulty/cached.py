"""Sites, from upload to DDD and dig list."""

import io
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from dss_core.arrays import Floats, Ints
from dss_core.emi.formats import read_library
from dss_core.emi.library import MeasuredItem
from dss_core.emi.sensors import Sensor
from dss_core.errors import InputError
from dss_core.forecast.formats.simulated_site import truth_table, write_soundings
from dss_core.forecast.from_survey import scenario_from_site
from dss_core.forecast.presets import EXAMPLE
from dss_core.forecast.scenario import Scenario
from dss_core.forecast.simulated_site import SimulatedSite
from dss_core.records import changed
from dss_core.runtime import uploads
from dss_core.runtime.cache import cached
from dss_core.runtime.executor import run_briefly
from dss_core.runtime.jobs import Job
from dss_core.runtime.uploads import Upload
from dss_core.stopdig.calibration import first_stop
from dss_core.stopdig.dig_list import Outcome
from dss_core.stopdig.entry import ListSpec
from dss_core.survey.anomalies import Anomalies, Batch, SoundingFit, analyse_batch, fit_of_first
from dss_core.survey.formats import dig_list as site_dig_list
from dss_core.survey.formats import site_inputs
from dss_core.survey.formats.soundings import SoundingsFile, Survey, open_soundings
from dss_core.survey.site import SiteAnalysis, analyse_site
from dss_core.tables.writing import to_csv

_MOST_BATCHES_TO_WAIT_FOR = 6


@dataclass(frozen=True)
class SiteSpec:
    """Soundings or polarizabilities, and the user's say on them. None leaves it to the file."""

    file: Upload
    kind: site_inputs.Kind = "soundings"
    sensor: str | Sensor | None = None
    height_m: float | None = None
    to_built_in: float | None = None
    items: tuple[str, ...] = ()
    library: Upload | None = None
    results: Upload | None = None
    is_example: bool = False


def example() -> SiteSpec:
    spec = _example()
    # Uploads are kept for a limited time. Simulating again gives the same bytes.
    return spec if spec.file.exists() else _simulate_example()


def _simulate_example() -> SiteSpec:
    toi, clutter = (
        [changed(target, count=target.count // part) for target in side]
        for side, part in ((EXAMPLE.toi, 3), (EXAMPLE.clutter, 5))
    )
    site = SimulatedSite.of(changed(EXAMPLE, toi=tuple(toi), clutter=tuple(clutter)))
    with tempfile.TemporaryDirectory() as scratch:
        write_soundings(site, Path(scratch, "site.h5"))
        file = uploads.store("Example site.h5", io.BytesIO(Path(scratch, "site.h5").read_bytes()))
    truth = uploads.store("example-truth.csv", io.BytesIO(truth_table(site)))
    return SiteSpec(
        file, items=tuple(target.item for target in toi), results=truth, is_example=True
    )


_example = cached(_simulate_example)


def _file(upload: Upload) -> SoundingsFile:
    return open_soundings(upload.name, upload.path(), upload.path().with_suffix(".h5"))


@cached
def survey(upload: Upload) -> Survey:
    return _file(upload).survey()


def batches(spec: SiteSpec) -> site_inputs.Batches:
    about = survey(spec.file)
    return site_inputs.Batches(
        _file(spec.file), about.fitted(spec.sensor, spec.height_m), len(about.ids)
    )


def inversion_job(spec: SiteSpec) -> Job[Batch, Anomalies]:
    tasks = batches(spec)
    return Job(analyse_batch, tasks, (spec.file.sha256, tasks.sensor))


def needs_a_job(spec: SiteSpec) -> bool:
    """Also raises whatever would make the job's work useless, before it is started."""
    if spec.kind != "soundings":
        return False
    _library(spec, survey(spec.file).time_ms)
    return len(batches(spec)) > _MOST_BATCHES_TO_WAIT_FOR


def analysis(spec: SiteSpec) -> SiteAnalysis:
    return _analysis(replace(spec, results=None))


@cached
def _analysis(spec: SiteSpec) -> SiteAnalysis:
    if spec.kind == "soundings":
        ids, time_ms = survey(spec.file).ids, survey(spec.file).time_ms
        anomalies = (
            Anomalies.joined(inversion_job(spec).results())
            if needs_a_job(spec)
            else _at_once(spec.file, batches(spec).sensor)
        )
        if len(anomalies.problems) < len(ids):
            raise InputError(
                "Some inversions are no longer in the cache. Invert the soundings again."
            )
    else:
        ids, time_ms, anomalies = site_inputs.read_polarizabilities(spec.file.source())
    return analyse_site(Path(spec.file.name).stem, ids, time_ms, anomalies, _library(spec, time_ms))


@cached
def _at_once(upload: Upload, sensor: Sensor) -> Anomalies:
    return Anomalies.joined(
        run_briefly(
            analyse_batch, batches(SiteSpec(upload, sensor=sensor, height_m=sensor.height_m))
        )
    )


def _factor(spec: SiteSpec) -> float | None:
    if spec.to_built_in is None and spec.kind == "soundings":
        return survey(spec.file).to_built_in
    return spec.to_built_in


def _own_items(spec: SiteSpec) -> list[MeasuredItem]:
    return read_library(spec.library.source()) if spec.library else []


def _library(spec: SiteSpec, time_ms: Floats) -> dict[str, Floats]:
    return site_inputs.library_for(
        spec.file.name, time_ms, spec.items, _own_items(spec), _factor(spec)
    )


def is_synthetic(spec: SiteSpec) -> bool:
    return spec.kind == "soundings" and survey(spec.file).synthetic


def outcomes(spec: SiteSpec) -> Ints | None:
    return site_dig_list.outcomes(analysis(spec), spec.results.source()) if spec.results else None


def sounding_fit(spec: SiteSpec, entry: int) -> SoundingFit:
    return fit_of_first(batches(spec).between(entry, entry + 1))


def dig_list(spec: SiteSpec, name: str) -> bytes:
    about = survey(spec.file) if spec.kind == "soundings" else None
    return site_dig_list.dig_list(
        analysis(spec), name, about.easting if about else None, about.northing if about else None
    )


def for_stop_dig(spec: SiteSpec) -> ListSpec:
    """The example comes dug as far as an analyst would first go, so that it has a verdict."""
    site, results = analysis(spec), spec.results
    name = f"{site.metrics.site} dig list.csv"
    if spec.is_example and (found := outcomes(spec)) is not None:
        unranked = [i for i, problem in enumerate(site.problems) if problem]
        dug = unranked + site.dig_order[: first_stop(found[site.dig_order] == Outcome.TOI)].tolist()
        table = to_csv(
            {"id": [site.ids[i] for i in dug], "result": [Outcome(found[i]).name for i in dug]}
        )
        results = uploads.store("example-results.csv", io.BytesIO(table))
    files = (uploads.store(name, io.BytesIO(dig_list(spec, name))), *filter(None, [results]))
    return ListSpec(files, synthetic=is_synthetic(spec))


def for_scenario_design(spec: SiteSpec) -> Scenario:
    tasks = batches(spec)
    return scenario_from_site(
        analysis(spec), tasks.sensor, tasks.background[1], _factor(spec), _own_items(spec)
    )
