"""Joining dig results to a list, one file after another."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from dss_core.arrays import Bools, Ints
from dss_core.errors import InputError, name_some
from dss_core.stopdig.dig_list import Outcome
from dss_core.stopdig.formats import vocabulary
from dss_core.stopdig.formats.choices import EVERY_CONFLICT
from dss_core.stopdig.formats.finds import digs_in
from dss_core.stopdig.formats.understood import FileLayout, Layout, Question, quoted
from dss_core.stopdig.holes import Dug
from dss_core.stopdig.ids import IdIndex
from dss_core.stopdig.usability import PlantedSeed
from dss_core.tables.numbers import refuse_cells
from dss_core.tables.reading import Table

_A_SEED_WITH_NO_ANOMALY = -2  # in place of a row of the list
_WORDS = {Outcome.UNKNOWN: "not dug", Outcome.CLUTTER: "clutter", Outcome.TOI: "TOI"}


@dataclass(frozen=True)
class Conflict:
    """A file takes back an earlier result. `stands` is "later", "earlier" or, so far, None."""

    id: str
    earlier: str
    later: str
    stands: str | None


@dataclass(frozen=True)
class FileEffect:
    """What a file of results did, counted in anomalies."""

    name: str
    added: int
    changed: int
    repeated: int
    unused: int  # named without a settled result, overruled, or of another survey unit
    conflicts: list[Conflict]


@dataclass
class Results:
    """Arrays over anomalies."""

    outcome: Ints
    found_seed: Bools  # by the result
    marked_seed: Bools  # by a column of seeds
    munition_beside_seed: Bools
    empty: Bools
    effects: list[FileEffect] = field(default_factory=list)
    rows: list[Dug] = field(default_factory=list)  # as `digs_in` picks them, the oldest first
    unlisted_seeds: list[str] = field(default_factory=list)  # reported, but with no anomaly
    notes: list[str] = field(default_factory=list)

    @property
    def recovered(self) -> list[Dug]:
        return [each for each in self.rows if each.is_toi]

    @property
    def seed(self) -> Bools:
        """An anomaly is a seed only if no munition shared its hole."""
        return (self.found_seed | self.marked_seed) & ~self.munition_beside_seed


@dataclass(frozen=True)
class _Statement:
    """What one file says of each anomaly that it names."""

    entries: Ints
    results: Results
    denies_dig: Bools  # it says "not dug", which a blank does not


def join_results(
    tables: Sequence[Table],
    layout: Layout,
    ids: list[str],
    seeds: Sequence[PlantedSeed],
    *,
    is_sure: Bools,
) -> Results:
    """`ids` are those of the list's rows, then of any anomalies that its file lacks.

    A result may name a registered seed in place of its anomaly. `seeds` have rows as entries.
    `is_sure` marks the rows where the ranking was sure of a munition.
    """
    joined = Results(np.zeros(len(ids), np.int64), *np.zeros((4, len(ids)), bool))
    index, is_watched = IdIndex(ids) if len(tables) > 1 else None, is_sure.copy()
    for number, (whole, file) in enumerate(zip(tables, layout.files, strict=True)):
        table, rows = whole, np.arange(len(whole.row_numbers))
        if number and index:
            rows = _places_in_list(whole, file, index, layout.files[0].name, seeds)
            if len(unlisted := np.flatnonzero(rows == _A_SEED_WITH_NO_ANOMALY)):
                joined.unlisted_seeds += whole.only(unlisted.tolist()).columns[
                    str(file.columns["id"])
                ]
                table, rows = whole.only(np.flatnonzero(rows >= 0).tolist()), rows[rows >= 0]
        was_dug = joined.outcome != Outcome.UNKNOWN
        joined.rows += digs_in(
            table,
            file,
            rows,
            number=number,
            is_watched=is_watched,
            was_dug=was_dug,
            notes=joined.notes,
        )
        statement = _statement(table, file, rows)
        effect = _apply(joined, statement, file, ids, layout.choices.for_file(number).on_conflict)
        if number:
            joined.effects.append(effect)
    return joined


def questions_on(effects: Sequence[FileEffect]) -> list[Question]:
    questions = []
    for effect in effects:
        if unanswered := [each for each in effect.conflicts if each.stands is None]:
            cases = name_some([f"{c.id} ({c.earlier} to {c.later})" for c in unanswered], 20)
            text = (
                f"{effect.name} takes back earlier results: {cases}. "
                "Does it correct them, or do the earlier ones stand?"
            )
            option = "--on-conflict later|earlier, or --on-conflict ID=later|earlier for each"
            questions.append(Question(text, option, blocks=False))
    return questions


def _places_in_list(
    table: Table, file: FileLayout, index: IdIndex, list_name: str, seeds: Sequence[PlantedSeed]
) -> Ints:
    header = str(file.columns["id"])
    if index.holds(header):
        raise InputError(f"{table.name} has no header row. Add one, such as: id, result.")
    names = table.columns[header]
    places = index.places_of(names)
    if places.min(initial=0) < 0:
        _place_seeds(places, names, file.finds(table), index, seeds)
    if not len(lost := np.flatnonzero(places == -1)):
        return places
    where, first = f"{table.name}, {table.rows(lost)}", names[lost[0]]
    if len(namesakes := index.namesakes(first)) > 1:
        raise InputError(
            f"{where}: the ID '{first}' could be any of {quoted(namesakes)} in {list_name}, since "
            "a spreadsheet saves them alike. Type the IDs as text, with a leading apostrophe."
        )
    raise InputError(
        f"{where}: no single anomaly in {list_name} has the ID "
        f"{name_some([repr(names[row]) for row in lost])}. The IDs were read from '{header}'."
    )


def _place_seeds(
    places: Ints, names: list[str], finds: np.ndarray, index: IdIndex, seeds: Sequence[PlantedSeed]
) -> None:
    """A seed that the survey missed has no anomaly. That is a failure, and no fault of the file."""
    registered = IdIndex([seed.name for seed in seeds]).places_of(names)
    is_only_a_seed = (finds == "seed").any(axis=0) & ~(finds == "toi").any(axis=0)
    for row in np.flatnonzero(places < 0):
        if registered[row] >= 0:
            entry = seeds[registered[row]].entry
            places[row] = _A_SEED_WITH_NO_ANOMALY if entry is None else entry
        elif is_only_a_seed[row] and names[row] and not index.namesakes(names[row]):
            places[row] = _A_SEED_WITH_NO_ANOMALY


def _statement(table: Table, file: FileLayout, rows: Ints) -> _Statement:
    """An anomaly with any TOI is a TOI. Clutter does not settle a find that is still pending."""
    entries, which = np.unique(rows, return_inverse=True)

    def for_any_row(chosen: Bools) -> Bools:
        return np.bincount(which[chosen], minlength=len(entries)) > 0

    finds = file.finds(table)
    says_toi, says_seed, says_clutter, says_empty = (
        (finds == meaning).any(axis=0) for meaning in ("toi", "seed", "clutter", "empty")
    )
    not_dug = file.meanings(table, "dug") == "not-dug"
    if header := file.columns["dug"]:
        refuse_cells(table, header, not_dug & (says_toi | says_seed), "a yes beside a TOI")
        denied = not_dug & _is_filled(table.columns[header])
    else:
        denied = not_dug
    for header, meanings in zip(file.result_columns, finds, strict=False):
        denied = denied | ((meanings == "unknown") & _is_filled(table.columns[header]))

    marked = file.meanings(table, "seed") == "seed"
    toi, seed = for_any_row(says_toi | says_seed), for_any_row(says_seed)
    clutter, empty = for_any_row(says_clutter & ~not_dug), for_any_row(says_empty & ~not_dug)
    denies_dig = for_any_row(denied) & ~toi
    settled = (clutter | empty) & ~denies_dig
    results = Results(
        outcome=np.select([toi, settled], [Outcome.TOI, Outcome.CLUTTER], Outcome.UNKNOWN),
        found_seed=seed,
        marked_seed=for_any_row(marked),
        munition_beside_seed=seed & for_any_row(says_toi & ~marked),
        empty=settled & ~clutter & ~toi,
    )
    return _Statement(entries, results, denies_dig)


def _is_filled(cells: list[str]) -> Bools:
    filled = {value for value in set(cells) if not vocabulary.is_blank(value)}
    return np.fromiter((cell in filled for cell in cells), bool, len(cells))


def _apply(
    joined: Results, said: _Statement, file: FileLayout, ids: list[str], on_conflict: dict[str, str]
) -> FileEffect:
    """A result that calls for more caution is taken. One that takes a result back is a conflict."""
    at, new = said.entries, said.results
    before, was_empty = joined.outcome[at], joined.empty[at]
    takes_back = (new.outcome < before) & ((new.outcome != Outcome.UNKNOWN) | said.denies_dig)
    conflicts, corrected = [], np.zeros(len(at), bool)
    for i in np.flatnonzero(takes_back):
        stands = on_conflict.get(ids[at[i]], on_conflict.get(EVERY_CONFLICT))
        conflicts.append(Conflict(ids[at[i]], _WORDS[before[i]], _WORDS[new.outcome[i]], stands))
        corrected[i] = stands == "later"

    replaced = (new.outcome > before) | corrected
    repeated = (new.outcome == before) & (before != Outcome.UNKNOWN)
    joined.outcome[at] = np.where(replaced, new.outcome, before)
    joined.empty[at] = np.where(replaced, new.empty, was_empty & ~(repeated & ~new.empty))
    joined.found_seed[at] = (joined.found_seed[at] & ~corrected) | new.found_seed
    joined.marked_seed[at] |= new.marked_seed
    joined.munition_beside_seed[at] |= new.munition_beside_seed

    added = replaced & (before == Outcome.UNKNOWN)
    changed = (replaced & ~added) | (repeated & (was_empty != joined.empty[at]))
    n_of_other_units = len(file.left_out) - len(file.totals)
    return FileEffect(
        name=file.name,
        added=int(added.sum()),
        changed=int(changed.sum()),
        repeated=int(np.sum(repeated & ~changed)),
        unused=int(np.sum(~replaced & ~repeated)) + n_of_other_units,
        conflicts=conflicts,
    )
