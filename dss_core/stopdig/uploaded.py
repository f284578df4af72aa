"""The entry point behind the cache, for lists that a page or a project holds as uploads."""

import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from dss_core.errors import InputError
from dss_core.runtime.cache import cached, held
from dss_core.runtime.uploads import Upload, store
from dss_core.stopdig.assessment import Assessment, claim_of
from dss_core.stopdig.claim import Claim
from dss_core.stopdig.entry import ListVerdict, assess_list
from dss_core.stopdig.formats import layout as layouts
from dss_core.stopdig.formats.choices import FileChoices, ReadChoices
from dss_core.stopdig.formats.dig_file import DigFile, build_dig_list
from dss_core.stopdig.formats.example import example_dig_list
from dss_core.stopdig.formats.sheets import FOUND_DEPTH, FOUND_ITEM
from dss_core.stopdig.formats.understood import Layout
from dss_core.stopdig.settings import StopSettings
from dss_core.stopdig.usability import Find
from dss_core.tables.reading import MAX_ROWS, Source, Table
from dss_core.tables.workbooks import is_workbook, read_sheets
from dss_core.tables.writing import to_csv

ResultRow = tuple[str, str, str, float | None]  # ID, result, item and depth


@dataclass(frozen=True)
class ListSpec:
    """A list and its files of results, with the user's say on them. No files means the example."""

    files: tuple[Upload, ...] = ()
    choices: ReadChoices = field(default_factory=ReadChoices)
    synthetic: bool = False
    seeds_failed_before: tuple[str, ...] = ()  # from the history of the unit that was opened
    register: Upload | None = None  # of the planted seeds
    ranking: Upload | None = None  # the record from which the list can be ranked again

    @property
    def is_synthetic(self) -> bool:
        return self.synthetic or not self.files

    @property
    def list_key(self) -> str:
        """The same whatever results have been added."""
        if not self.files:
            return "example"
        return f"{self.files[0].sha256} {self.choices.for_file(0).sheet} {self.choices.unit}"

    def with_results(self, upload: Upload) -> "ListSpec":
        """The user has vouched only for the results that they had then."""
        choices = replace(self.choices, whole_list=False)
        return replace(self, files=(*self.files, upload), choices=choices)

    def ranked_again(self, listed: Upload, ranking: Upload) -> "ListSpec":
        """With a new list of the same anomalies. The results, and all that was said, stay."""
        alone = ListSpec(self.files[:1], replace(self.choices, files=self.choices.files[:1]))
        in_the_list = results_file("results from the earlier list.csv", _rows_dug(dig_file(alone)))
        new = (listed, *filter(None, [in_the_list]))
        told = (*(FileChoices() for _ in new), *self.choices.files[1:])
        choices = replace(self.choices, files=told)
        return replace(self, files=(*new, *self.files[1:]), choices=choices, ranking=ranking)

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


def row_of(file: DigFile, find: Find, result: str) -> ResultRow:
    """A munition beside a seed must not be read back as that seed."""
    depth_m = None if np.isnan(find.depth_m) else find.depth_m
    return file.digs.ids[find.entry], "TOI" if find.is_foreign else result, find.item, depth_m


def results_file(name: str, rows: Sequence[ResultRow]) -> Upload | None:
    if not rows:
        return None
    ids, *others = zip(*rows, strict=True)
    as_text = [f"'{each}" for each in ids]  # so that 1.10 is never taken for 1.1
    columns = dict(zip(("id", "result", FOUND_ITEM, FOUND_DEPTH), [as_text, *others], strict=True))
    return store(name, io.BytesIO(to_csv(columns)))


def _rows_dug(file: DigFile) -> list[ResultRow]:
    digs, results = file.digs, file.digs.results().tolist()
    found = {each.entry for each in file.finds}
    rest = [at for at in np.flatnonzero(digs.dug).tolist() if at not in found]
    return [
        *(row_of(file, each, results[each.entry]) for each in file.finds),
        *((digs.ids[at], results[at], "", None) for at in rest),
    ]


def table(spec: ListSpec, index: int = 0) -> Table:
    return _table(spec.files[index] if spec.files else None, spec.choices.for_file(index).sheet)


def sheet_names(upload: Upload) -> list[str]:
    """Empty for a file that is not a workbook, or cannot be opened as one."""
    with suppress(InputError):
        if is_workbook(content := upload.source().content):
            return [*read_sheets(upload.name, content, MAX_ROWS)]
    return []


def is_field_sheet(upload: Upload) -> bool:
    try:
        return layouts.is_field_sheet(_table(upload, None))
    except InputError:
        return False


def layout(spec: ListSpec) -> Layout:
    return _layout(spec.files, spec.choices)


def dig_file(spec: ListSpec) -> DigFile:
    file = _dig_file(spec.files, spec.choices, spec.register)
    return file.with_failed_seeds(spec.seeds_failed_before)


@cached
def assessment(request: StopRequest) -> Assessment:
    return assess_list(dig_file(request.spec), request.settings, as_of=request.as_of).assessment


@cached
def claim(spec: ListSpec, settings: StopSettings) -> Claim:
    return claim_of(dig_file(spec).digs, settings)


def verdict(request: StopRequest) -> ListVerdict:
    return ListVerdict(dig_file(request.spec), assessment(request), request.as_of)


def _source(upload: Upload | None) -> Source:
    return upload.source() if upload else example_dig_list()


@cached
def _table(upload: Upload | None, sheet: str | None) -> Table:
    return layouts.read_dig_table(_source(upload), sheet)


def _tables(files: tuple[Upload, ...], choices: ReadChoices) -> list[Table]:
    return [_table(each, choices.for_file(i).sheet) for i, each in enumerate(files or [None])]


@cached
def _layout(files: tuple[Upload, ...], choices: ReadChoices) -> Layout:
    return layouts.understand(_tables(files, choices), choices)


@held
@cached
def _dig_file(files: tuple[Upload, ...], choices: ReadChoices, register: Upload | None) -> DigFile:
    listed = _source(files[0] if files else None)
    planted = register.source() if register else None
    tables = _tables(files, choices)
    return build_dig_list(listed, files[1:], tables, layouts.understand(tables, choices), planted)
