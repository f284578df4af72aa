"""Dig lists, from upload to assessment."""

from dataclasses import dataclass, field, replace
from typing import Any

from dss_core.arrays import Ints
from dss_core.errors import InputError
from dss_core.runtime.cache import cached
from dss_core.runtime.jobs import Job
from dss_core.runtime.uploads import Upload
from dss_core.stopdig import calibration
from dss_core.stopdig.assessment import Assessment, assess_list
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.formats import layout as dig_layout
from dss_core.stopdig.formats.dig_file import DigFile, build_dig_list, field_sheet
from dss_core.stopdig.formats.example import example_dig_list
from dss_core.stopdig.formats.layout import Layout, ReadChoices
from dss_core.stopdig.settings import StopSettings
from dss_core.stopdig.show.report import stop_dig_report
from dss_core.tables.reading import Table

_LISTS_LIKE_MINE = 500


@dataclass(frozen=True)
class ListSpec:
    """A list and its files of results, with the user's say on them. No files means the example."""

    files: tuple[Upload, ...] = ()
    choices: ReadChoices = field(default_factory=ReadChoices)
    synthetic: bool = False

    @property
    def is_synthetic(self) -> bool:
        return self.synthetic or not self.files

    def without(self, index: int) -> "ListSpec":
        if index == 0:
            return ListSpec()
        told = self.choices.files
        choices = replace(self.choices, files=told[:index] + told[index + 1 :])
        return replace(self, files=self.files[:index] + self.files[index + 1 :], choices=choices)


@dataclass(frozen=True)
class StopRequest:
    spec: ListSpec
    settings: StopSettings
    as_of: int | None = None


@cached
def _table(upload: Upload | None, sheet: str | None) -> Table:
    return dig_layout.read_dig_table(upload.source() if upload else example_dig_list(), sheet)


def table(spec: ListSpec, index: int = 0) -> Table:
    return _table(spec.files[index] if spec.files else None, spec.choices.for_file(index).sheet)


def is_field_sheet(upload: Upload) -> bool:
    try:
        return dig_layout.is_field_sheet(_table(upload, None))
    except InputError:
        return False


def _tables(spec: ListSpec) -> list[Table]:
    return [table(spec, index) for index in range(max(len(spec.files), 1))]


@cached
def layout(spec: ListSpec) -> Layout:
    return dig_layout.understand(_tables(spec), spec.choices)


@cached
def dig_file(spec: ListSpec) -> DigFile:
    return build_dig_list(_tables(spec), layout(spec))


def digs(request: StopRequest) -> DigList:
    whole = dig_file(request.spec).digs
    return whole if request.as_of is None else whole.as_of(request.as_of)


@cached
def assessment(request: StopRequest) -> Assessment:
    return assess_list(digs(request), request.settings)


def sheet(name: str, spec: ListSpec, entries: Ints, reasons: list[str]) -> bytes:
    return field_sheet(name, dig_file(spec), table(spec), entries, reasons)


def file_hashes(spec: ListSpec) -> list[tuple[str, str]]:
    return [(each.name, each.sha256) for each in spec.files or [example_dig_list()]]


def report(request: StopRequest, **about: Any) -> bytes:
    spec = request.spec
    return stop_dig_report(
        dig_file(spec),
        digs(request),
        assessment(request),
        file_hashes(spec),
        synthetic=spec.is_synthetic,
        **about,
    )


def trial_like_mine(request: StopRequest) -> calibration.Trial:
    levels = sorted({0.8, 0.9, 0.95, 0.99, request.settings.confidence})
    return calibration.Trial(tuple(levels), goal=request.settings.goal)


def sites_like_mine(request: StopRequest) -> Job[calibration.Chunk, calibration.Tally]:
    """Chunks of binormal sites alternate with chunks in which one site in five is irregular."""
    trial, found = trial_like_mine(request), digs(request)
    kinds = [
        calibration.sites_like(found, _LISTS_LIKE_MINE, 0, irregular=flag) for flag in (False, True)
    ]
    pairs = zip(
        *(calibration.chunks(sites, trial, _LISTS_LIKE_MINE, 0) for sites in kinds), strict=True
    )
    return Job(
        calibration.replay_chunk,
        [chunk for pair in pairs for chunk in pair],
        (request.spec, request.as_of, trial),
    )
