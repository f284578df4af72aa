"""The rankings that a project keeps: reading their records, and repeating them."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from dss_core.errors import InputError
from dss_core.projects.history import Project, Revision
from dss_core.runtime.executor import Runner
from dss_core.runtime.uploads import Upload
from dss_core.stopdig.dig_list import DigList
from dss_core.survey.formats.record import RankingRecord, order_hash, read_record
from dss_core.survey.repeating import Comparison
from dss_core.tables.reading import Source


def record_of(revision: Revision, content: Callable[[str], bytes]) -> RankingRecord | None:
    if (upload := revision.ranking) is None:
        return None
    return read_record(Source(upload.name, content(upload.sha256)))


def is_record_of(record: RankingRecord, digs: DigList) -> bool:
    """Whether the list ranks its anomalies just as the record says."""
    ranked = np.flatnonzero(digs.rank > 0)
    in_order = ranked[np.argsort(digs.rank[ranked], kind="stable")]
    return order_hash(digs.ids[entry] for entry in in_order.tolist()) == record.order_sha256


def repeat(
    project: Project, content: Callable[[str], bytes], soundings: Sequence[Path], run: Runner
) -> dict[str, Comparison]:
    """For each record that these files are the soundings of, by its SHA-256: does it repeat?"""
    from dss_core.survey.entry import workup_of  # noqa: PLC0415  (it loads the physics)

    records = {
        revision.ranking.sha256: record
        for _, revision in project.of(Revision)
        if revision.ranking and (record := record_of(revision, content))
    }
    repeated = {}
    for path in soundings:
        sha256 = Upload.of(path).sha256
        own = {key: r for key, r in records.items() if r.recipe.soundings.sha256 == sha256}
        if not own:
            raise InputError(f"No ranking in {project.name} was made from {path}, as it is now.")
        for key, record in own.items():
            again = workup_of(record.recipe, path, run=run).ranked().record(record.recipe)
            if found := again.compared_with(record):
                repeated[key] = found
    return repeated
