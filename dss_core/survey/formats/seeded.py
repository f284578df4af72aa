"""The seeded soundings, for another classifier to score, and its scores on their way back."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from dss_core.arrays import Bools, Floats, Ints
from dss_core.classify.classifier import Seeding
from dss_core.classify.seeds import buried_at_every_gate
from dss_core.errors import InputError, name_some
from dss_core.stopdig.ids import IdIndex
from dss_core.survey.formats import hdf5
from dss_core.survey.inputs import Soundings
from dss_core.tables.numbers import is_dummy, refuse_cells, require_numbers
from dss_core.tables.reading import MAX_ROWS, Source, read_named_columns


def seed_ids(seeding: Seeding) -> list[str]:
    """They carry a mark of this draw, so that scores of other seeds are never taken for theirs."""
    return [f"SYN-{seeding.mark}-{number:05}" for number in range(1, len(seeding.seeds) + 1)]


def write_seeded(path: Path, survey: Soundings, usable: Ints, seeding: Seeding) -> None:
    """The seeds alone, in the survey's own layout and units, with its backgrounds.

    `usable` holds the sounding of each possible host.
    """
    wiring, background = survey.wiring, survey.setup.background
    sensor = wiring.recorded_by

    def batches() -> Iterator[Floats]:
        for seeds in seeding.seed_batches:
            hosts = usable[seeds.host].tolist()
            data = np.concatenate([survey.batch(at, at + 1).data for at in hosts])
            seeded = buried_at_every_gate(seeding.site, seeding.munitions, seeds, data)
            yield wiring.as_recorded(seeded + background.mean)

    notes: dict[str, object] = {
        "sensor": sensor.name,
        "height_m": sensor.height_m,
        "synthetic": "true",
    }
    if survey.to_built_in is not None:
        notes["to_built_in"] = survey.to_built_in
    hdf5.write_batches(
        path,
        sensor,
        ids=seed_ids(seeding),
        batches=batches(),
        backgrounds=wiring.as_recorded(survey.backgrounds),
        notes=notes,
    )


def read_scores(source: Source, ids: list[str], needed: list[str], toi_score: str | None) -> Floats:
    """The scores of the `needed` IDs, high for a munition. `ids` are all that may be named."""
    if toi_score not in ("high", "low"):
        raise InputError(
            f"Which end of the scores in {source.name} is TOI-like? Give --toi-score high or low.",
            field="toi_score",
        )
    aliases = {"id": ("target_id", "anomaly_id"), "score": ("decision_statistic", "misfit")}
    table, headers = read_named_columns(source, aliases, max_rows=MAX_ROWS)
    values, names = require_numbers(table, headers["score"]), table.columns[headers["id"]]
    refuse_cells(table, headers["score"], is_dummy(values), "a number that is not a dummy")
    index = IdIndex(ids)
    places = index.places_of(names)
    refuse_cells(
        table,
        headers["id"],
        places < 0,
        "the ID of an anomaly, or of a seed made from this file with these same options",
    )
    refuse_cells(table, headers["id"], np.bincount(places)[places] > 1, "each ID once")
    scores = np.full(len(ids), np.nan)
    scores[places] = values if toi_score == "high" else -values
    wanted = scores[index.places_of(needed)]
    if len(missing := np.flatnonzero(np.isnan(wanted))):
        raise InputError(
            f"{source.name} has no score for {name_some([needed[i] for i in missing])}."
        )
    return wanted


def refuse_two_scales(name: str, of_anomalies: Floats, of_seeds: Floats, is_plain: Bools) -> None:
    """Real munitions score as seeds do, so seeds far above every plain match were scored apart."""
    highest, spread = of_anomalies.max(), np.ptp(of_anomalies)
    if is_plain.sum() >= 2 and np.quantile(of_seeds, 0.25) > highest + spread:
        raise InputError(
            f"In {name}, the seeds' scores lie far beyond every anomaly's, though "
            f"{is_plain.sum():,} anomalies match a munition plainly. The seeds span "
            f"{np.ptp(of_seeds):.3g} and the anomalies {spread:.3g}. Are they on one scale? Score "
            "both files in the same way."
        )
