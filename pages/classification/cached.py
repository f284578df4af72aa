"""A site's ranking, from its seeds to its record, and what Stop-dig knows of its digs."""

import io
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from dss_core.classify.classifier import Seeding
from dss_core.classify.seeds import SeedBatch, fit_batch
from dss_core.classify.sources import Sources
from dss_core.errors import InputError, name_some
from dss_core.runtime import uploads
from dss_core.runtime.cache import cached, held
from dss_core.runtime.executor import run_briefly
from dss_core.runtime.jobs import Job
from dss_core.runtime.uploads import Upload
from dss_core.stopdig import uploaded
from dss_core.stopdig.calibration import first_stop
from dss_core.stopdig.dig_list import Outcome
from dss_core.stopdig.formats.dig_file import DigFile
from dss_core.stopdig.uploaded import ListSpec
from dss_core.survey.decisions import Decisions
from dss_core.survey.formats import dig_list as site_dig_list
from dss_core.survey.formats.record import RankingRecord, Recipe, read_record
from dss_core.survey.show.analysis import SurveyAnalysis
from dss_core.tables.writing import to_csv
from pages.difficulty import cached as site
from pages.difficulty.cached import SiteSpec

_MOST_SEED_BATCHES_TO_WAIT_FOR = 30


def as_ranked(spec: SiteSpec) -> SiteSpec:
    """Without what leaves the classifier's own order as it is."""
    return replace(spec, results=None, decisions=Decisions(additions=spec.decisions.additions))


def result(spec: SiteSpec) -> SurveyAnalysis:
    """With the ranking that was chosen, and every decision."""
    return _decided(replace(spec, results=None))


@held
def _decided(spec: SiteSpec) -> SurveyAnalysis:
    return _ranked(as_ranked(spec)).with_decisions(spec.decisions)


@held
@cached
def _ranked(spec: SiteSpec) -> SurveyAnalysis:
    def fit_seeds(function: Callable[[Any], Any], tasks: Sequence[Any]) -> list[Any]:
        if len(tasks) <= _MOST_SEED_BATCHES_TO_WAIT_FOR:
            return run_briefly(function, tasks)
        if len(finished := [*seeding_job(spec).results()]) < len(tasks):
            raise InputError("The anomalies are not ranked yet. Press “Bury and rank the seeds”.")
        return finished

    return site.workup(spec, fit_seeds=fit_seeds).ranked()


class _SeedBatches(Sequence[SeedBatch]):
    """A page asks after its job every second, so no seed is drawn until one is needed."""

    def __init__(self, spec: SiteSpec) -> None:
        self._spec = spec

    @cached_property
    def _seeding(self) -> Seeding:
        return site.workup(self._spec).seeding

    def __len__(self) -> int:
        return _n_seed_batches(self._spec)

    def __getitem__(self, index: Any) -> Any:
        return self._seeding[index]


@cached
def _n_seed_batches(spec: SiteSpec) -> int:
    return len(site.workup(spec).seeding)


def seeding_job(spec: SiteSpec) -> Job[SeedBatch, Sources]:
    spec = as_ranked(spec)
    return Job(fit_batch, _SeedBatches(spec), spec)


def needs_a_seeding_job(spec: SiteSpec) -> bool:
    has_seeds = spec.kind == "soundings" and spec.ranking == "classifier"
    return has_seeds and len(seeding_job(spec).tasks) > _MOST_SEED_BATCHES_TO_WAIT_FOR


def record(spec: SiteSpec) -> RankingRecord:
    recipe = Recipe(
        soundings=spec.file,
        sensor=spec.sensor,
        height_m=spec.height_m,
        to_built_in=spec.to_built_in,
        repairs=spec.repairs,
        items=spec.items,
        own_items=tuple(site.own_library(spec)),
        options=site.ranking_options(spec),
        decisions=spec.decisions,
    )
    return result(spec).record(recipe)


def is_ranked_from(listed: ListSpec, spec: SiteSpec) -> bool:
    """Whether a list in Stop-dig came from these soundings."""
    if not (listed.ranking and listed.ranking.exists()):
        return False
    ranked = read_record(listed.ranking.source()).recipe.soundings
    return ranked.sha256 in (spec.file.sha256, *spec.earlier_files)


def measured_again(spec: SiteSpec, file: Upload) -> SiteSpec:
    """With another file of the same anomalies. The settings and decisions stay."""
    after = replace(spec, file=file, earlier_files=(*spec.earlier_files, spec.file.sha256))
    old, new = ({*site.survey_of(each).ids} for each in (spec, after))
    if old != new:
        raise InputError(
            f"{file.name} must hold all the anomalies of {spec.file.name}, and no others, but they "
            f"differ in {name_some(sorted(old ^ new))}."
        )
    return after


def digs_so_far(spec: SiteSpec, in_stop_dig: ListSpec) -> DigFile | None:
    """Stop-dig's, if its list is of this site, or else the results that were added here."""
    if is_ranked_from(in_stop_dig, spec):
        file = uploaded.dig_file(in_stop_dig)
        if file.digs.dug.any():
            return file
    if spec.results is None:
        return None
    return uploaded.dig_file(ListSpec((_list_file(spec), spec.results)))


def for_stop_dig(spec: SiteSpec, in_stop_dig: ListSpec) -> ListSpec:
    """A new ranking of the site that Stop-dig has open keeps its results and its register."""
    analysis, listed = result(spec), _list_file(spec)
    kept = _stored(f"{analysis.site.metrics.site} ranking.json", record(spec).as_json())
    if is_ranked_from(in_stop_dig, spec):
        return in_stop_dig.ranked_again(listed, kept)
    results = (
        _first_digs(analysis, spec.results) if spec.is_example and spec.results else spec.results
    )
    return ListSpec((listed, *filter(None, [results])), synthetic=analysis.synthetic, ranking=kept)


def _list_file(spec: SiteSpec) -> Upload:
    name = f"{result(spec).site.metrics.site} dig list.csv"
    return _stored(name, result(spec).dig_list_file(name))


def _first_digs(analysis: SurveyAnalysis, truth: Upload) -> Upload:
    """The example comes dug as far as an analyst would first go, so that it has a verdict."""
    ids, ranked = analysis.site.ids, analysis.ranked
    found = site_dig_list.outcomes(truth.name, ids, truth.source())
    first = ranked.order[: first_stop(found[ranked.order] == Outcome.TOI)]
    dug = sorted({*np.flatnonzero(ranked.rank == 0).tolist(), *ranked.training, *first.tolist()})
    table = to_csv({"id": [ids[i] for i in dug], "result": [Outcome(found[i]).name for i in dug]})
    return _stored("example-results.csv", table)


def _stored(name: str, content: bytes) -> Upload:
    return uploads.store(name, io.BytesIO(content))
