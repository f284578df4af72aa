"""From understood tables to a dig list."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dss_core.arrays import Bools, Floats, Ints
from dss_core.errors import InputError, name_some
from dss_core.runtime.uploads import Upload
from dss_core.stopdig.dig_list import DigList, Doubt, Group, Outcome
from dss_core.stopdig.extent import doubts_about
from dss_core.stopdig.formats import vocabulary
from dss_core.stopdig.formats.evidence import Evidence, read_evidence
from dss_core.stopdig.formats.layout import read_dig_table
from dss_core.stopdig.formats.predictions import read_predictions
from dss_core.stopdig.formats.quality_record import (
    finds_of,
    foreign_types,
    mark_seeds,
    unresolved_holes,
)
from dss_core.stopdig.formats.ranks import absent_ranks, read_ranks, stand_in_ids
from dss_core.stopdig.formats.register import read_register
from dss_core.stopdig.formats.results import FileEffect, Results, join_results, questions_on
from dss_core.stopdig.formats.understood import Layout, Question
from dss_core.stopdig.holes import Expected
from dss_core.stopdig.ids import id_key
from dss_core.stopdig.real_items import real_items, smallest_types
from dss_core.stopdig.safeguards import Safeguards
from dss_core.stopdig.usability import Find, PlantedSeed, Predictions
from dss_core.tables.numbers import is_dummy, read_numbers, refuse_cells
from dss_core.tables.reading import Source, Table

_GROUPS = {"training": Group.TRAINING, "cannot-analyze": Group.CANNOT_ANALYZE}


@dataclass(frozen=True, repr=False)
class DigFile:
    """A dig list as it was read, with the way back to the user's own rows."""

    digs: DigList
    layout: Layout
    source: Source  # of the list
    hashes: list[tuple[str, str]]  # each file's name and SHA-256
    rows: Ints  # for each entry, its index in `table`; past the end if the file lacks it
    easting: Floats | None
    northing: Floats | None
    effects: list[FileEffect]
    questions: list[Question]  # while there is one, there is no verdict
    notes: list[str]
    predicted: Predictions | None  # of a list from Classification
    seeds: list[PlantedSeed]
    finds: list[Find]
    explained_holes: dict[str, tuple[str, str]]  # by ID: what was wrong, and the analyst's reason

    def with_failed_seeds(self, ids: tuple[str, ...]) -> "DigFile":
        """With what only a project's history can know."""
        return replace(self, digs=replace(self.digs, seeds_failed_before=ids))

    @property
    def safeguards(self) -> Safeguards:
        ids, typed = self.digs.ids, [each for each in self.finds if each.kind]
        return Safeguards(
            states_library=self.predicted is not None,
            seeds=self.seeds,
            finds=[(ids[each.entry], each.kind) for each in typed],
            foreign_finds=[(ids[each.entry], each.kind) for each in typed if each.is_foreign],
        )

    def __repr__(self) -> str:
        return f"DigFile({self.source.name!r}: {self.digs.dug.sum()} of {len(self.digs)} dug)"

    @cached_property
    def table(self) -> Table:
        listed = self.layout.files[0]
        return listed.in_use(read_dig_table(self.source, listed.sheet))


def refuse_questions(questions: Sequence[Question]) -> None:
    if questions:
        raise InputError("\n".join(f"{q.text} Answer with {q.option}" for q in questions))


def build_dig_list(
    source: Source,
    result_files: Sequence[Source | Upload],
    tables: Sequence[Table],
    layout: Layout,
    register: Source | None = None,
) -> DigFile:
    """`tables` are the list's, then each file of results'. `register` is of the planted seeds."""
    refuse_questions([question for question in layout.questions if question.blocks])
    tables = [file.in_use(table) for file, table in zip(layout.files, tables, strict=True)]
    table, listed, choices = tables[0], layout.files[0], layout.choices
    category = listed.meanings(table, "category")
    group = np.select([category == name for name in _GROUPS], [*_GROUPS.values()], Group.RANKED)
    rank, unlabelled_rank = read_ranks(table, layout, group == Group.RANKED)
    ids, tiebreak = _ids(table, listed.columns["id"], rank)
    marked_dig = rank[category == "dig"]

    absent = np.zeros(0, np.int64)
    if choices.n_anomalies is not None:
        absent = absent_ranks(rank, group == Group.RANKED, choices.n_anomalies, table.name)
        if unlabelled_rank is not None:
            unlabelled_rank = _with_absent(unlabelled_rank, rank, absent, layout.ordered_by_score)
    ids = [*ids, *(f"absent-{number}" for number in absent.tolist())]

    evidence = _evidence(table, layout, ids, rank, group == Group.RANKED)

    flags_m, about_places = _places(table, layout, len(ids))
    registered = read_register(register, ids, flags_m) if register else []
    predicted, expected = read_predictions(table, ids, evidence.share)
    is_sure = np.isin(np.arange(len(ids)), [*expected])
    results = join_results(tables, layout, ids, [seed for seed, _ in registered], is_sure=is_sure)
    holes, explained = _holes(results, expected, ids, choices.explained_holes)
    registered = mark_seeds(results, registered)
    lost_seeds = np.flatnonzero(results.seed & (results.outcome == Outcome.CLUTTER))
    results.outcome[lost_seeds], results.empty[lost_seeds] = Outcome.UNKNOWN, False
    digs, rows = DigList(
        ids=ids,
        rank=np.append(rank, absent),
        outcome=results.outcome,
        group=np.append(group, np.full(len(absent), Group.RANKED)),
        seed=results.seed,
        empty=results.empty,
        unlabelled_rank=unlabelled_rank,
        synthetic_share=evidence.share,
        synthetic_basis=evidence.basis,
        analyst_stop_rank=int(marked_dig.max()) if len(marked_dig) else None,
        whole_list=choices.whole_list,
        stated_anomalies=choices.n_anomalies,
        smallest_types=smallest_types(predicted),
        scale_doubt=predicted.scale_doubt if predicted else "",
        unresolved=holes,
        seed_distances_m={seed.name: distance_m for seed, distance_m in registered},
    ).in_dig_order(tiebreak=np.append(tiebreak, np.arange(len(absent))))

    entry_of_row = np.argsort(rows)
    predicted = predicted and predicted.in_order(rows)
    seeds = [
        replace(seed, entry=None if seed.entry is None else int(entry_of_row[seed.entry]))
        for seed, _ in registered
    ]
    library = predicted.library if predicted else ()
    finds = finds_of(results.recovered, digs, entry_of_row, library, seeds)
    if predicted:
        digs = replace(digs, foreign_types=foreign_types(finds, digs.ids, [*choices.excused_types]))
    digs = replace(digs, real_items=real_items(digs, predicted, finds, seeds))

    questions = [*layout.questions, *questions_on(results.effects)]
    doubts: tuple[Doubt, ...] = ("open question",) if questions else ()
    if not choices.whole_list and choices.n_anomalies is None:
        doubts += _doubts(digs, layout)
    notes = _notes(digs, layout, n_absent=len(absent))
    if evidence.dropped:
        notes.append(
            f"The synthetic seeds are not used, because {evidence.dropped}. The verdict rests on "
            "the ranks alone."
        )
    if len(lost_seeds):
        names = name_some([ids[row] for row in lost_seeds])
        notes.append(f"A seed that was not recovered counts as undug: {names}.")
    easting, northing = (None, None) if flags_m is None else flags_m[rows].T.copy()
    return DigFile(
        digs=replace(digs, doubts=doubts),
        layout=layout,
        source=source,
        hashes=[(each.name, each.sha256) for each in (source, *result_files, register) if each],
        rows=rows,
        easting=easting,
        northing=northing,
        effects=results.effects,
        questions=questions,
        notes=[*notes, *about_places, *results.notes],
        predicted=predicted,
        seeds=seeds,
        finds=finds,
        explained_holes=explained,
    )


def _holes(
    results: Results, expected: dict[int, Expected], ids: list[str], reasons: dict[str, str]
) -> tuple[dict[str, str], dict[str, tuple[str, str]]]:
    """The unresolved holes, whose results are taken out of `results`; and the explained ones."""
    by_key, unresolved, explained = {id_key(name): why for name, why in reasons.items()}, {}, {}
    for row, why in unresolved_holes(results, expected).items():
        if reason := by_key.get(id_key(ids[row])):
            explained[ids[row]] = why, reason
            continue
        unresolved[ids[row]] = why
        if results.outcome[row] == Outcome.CLUTTER:
            results.outcome[row], results.empty[row] = Outcome.UNKNOWN, False
    return unresolved, explained


def _doubts(digs: DigList, layout: Layout) -> tuple[Doubt, ...]:
    """The seeds' check shows that no row is missing, but a code may still stand for a blank."""
    if digs.synthetic_share is None:
        return doubts_about(digs)
    values = [each for file in layout.files for each in file.values if each.meaning == "clutter"]
    return doubts_about(digs) if any(vocabulary.is_code(each.value) for each in values) else ()


def _evidence(table: Table, layout: Layout, ids: list[str], rank: Ints, ranked: Bools) -> Evidence:
    if not layout.files[0].evidence_columns:
        return Evidence()
    if len(ids) > len(rank):
        return Evidence(dropped="the file lacks some of the list's anomalies")
    return read_evidence(table, ids, rank, ranked)


def _with_absent(unlabelled_rank: Ints, rank: Ints, absent: Ints, by_score: bool) -> Ints:
    if by_score:  # scores skip no ranks, so all that is absent comes last
        return np.append(unlabelled_rank, len(rank) + 1 + np.arange(len(absent)))
    return np.append(np.where(unlabelled_rank > 0, rank + 1, 0), absent + 1)


def _ids(table: Table, header: str | None, rank: Ints) -> tuple[list[str], Ints]:
    """Each row's ID, and an order for tied rows that does not depend on the file's."""
    if header is None:
        identity = ["\0".join(row) for row in zip(*table.columns.values(), strict=True)]
    else:
        identity = table.columns[header]
        _check_ids(table, header)
    tiebreak = np.argsort(sorted(range(len(rank)), key=identity.__getitem__))
    return identity if header else stand_in_ids(rank, tiebreak), tiebreak


def _check_ids(table: Table, header: str) -> None:
    ids = table.columns[header]
    if not all(ids):
        refuse_cells(table, header, np.array([not name for name in ids]), "an ID")
    if len(set(ids)) == len(ids):
        return
    seen: dict[str, int] = {}
    for row, name in enumerate(ids):
        if seen.setdefault(name, row) != row:
            raise InputError(
                f"{table.name} has the ID '{name}' twice, in {table.rows([seen[name], row])}. "
                "Give each anomaly one row; several finds in one hole go in a file of results."
            )


def _places(table: Table, layout: Layout, n: int) -> tuple[Floats | None, list[str]]:
    """(row, easting and northing), and notes. Coordinates decide no rank, so a fault is a note."""
    columns = layout.files[0].columns
    if not (columns["easting"] and columns["northing"]):
        return None, []
    try:
        read = np.array([read_numbers(table, str(columns[c])) for c in ("easting", "northing")])
    except InputError as error:
        return None, [f"There is no site plot. {error}"]
    unusable = (np.isnan(read) | is_dummy(read)).any(axis=0)
    places = np.full((n, 2), np.nan)
    places[: len(unusable)] = np.where(unusable, np.nan, read).T
    if not unusable.any():
        return places, []
    lost = table.rows(np.flatnonzero(unusable))
    return places, [f"The site plot leaves out {lost}: no usable coordinates."]


def _notes(digs: DigList, layout: Layout, *, n_absent: int) -> list[str]:
    notes = [
        f"Row {name_some(file.totals)} of {file.name} holds totals, and is left out."
        for file in layout.files
        if file.totals
    ]
    if len(layout.files) == 1 and not layout.files[0].result_columns:
        notes.append(
            "The list has no column of dig results, so nothing counts as dug. Name that column, "
            "or add a file of results."
        )
    _, sizes = np.unique(digs.rank[digs.ranked], return_counts=True)
    if n_tied := int(sizes[sizes > 1].sum()):
        notes.append(
            f"{n_tied:,} anomalies share a rank. Their TOI are spread evenly within each tie."
        )
    if n_absent:
        notes.append(
            f"{n_absent:,} of the {len(digs):,} anomalies are not in the file. They count as "
            "undug, and go by their ranks."
        )
    return notes
