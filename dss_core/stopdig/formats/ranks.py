"""The order of a list, from its ranks or its scores."""

import numpy as np

from dss_core.arrays import Bools, Floats, Ints
from dss_core.errors import InputError
from dss_core.stopdig.extent import absent_before
from dss_core.stopdig.formats.understood import Layout
from dss_core.tables.numbers import is_dummy, read_numbers, refuse_cells
from dss_core.tables.reading import MAX_ROWS, Table


def read_ranks(table: Table, layout: Layout, ranked: Bools) -> tuple[Ints, Ints | None]:
    """Each row's rank, and `DigList.unlabelled_rank`."""
    columns = layout.files[0].columns
    place = np.full(len(ranked), np.nan)  # lower is dug first
    if header := columns["rank"]:
        place = _as_whole_ranks(read_numbers(table, header, whole=True))
        refuse_cells(table, header, ranked & np.isnan(place), "a whole number, zero or more")
        rank = np.nan_to_num(place).astype(np.int64)
        place[~ranked & (rank == 0)] = np.nan
    else:
        header = str(columns["score"])
        score = read_numbers(table, header)
        score[is_dummy(score)] = np.nan
        refuse_cells(table, header, ranked & np.isnan(score), "a number that is not a dummy")
        place = -score if layout.choices.toi_score == "high" else score
        rank = _rank_by(np.where(ranked, place, np.nan))
    return rank, None if np.isnan(place[~ranked]).all() else _rank_by(place)


def absent_ranks(rank: Ints, ranked: Bools, n_anomalies: int, list_name: str) -> Ints:
    """Ranks for the anomalies that a file lacks: first those that it skips, then after its last."""
    distinct, n_skipped = absent_before(rank, ranked)
    n_absent, least = n_anomalies - len(rank), len(rank) + int(n_skipped.sum())
    if n_absent == 0:
        return np.zeros(0, np.int64)
    if not least <= n_anomalies <= MAX_ROWS:
        raise InputError(
            f"The number of anomalies is {n_anomalies:,}, but {list_name} has {len(rank):,} rows "
            f"and ranks up to {rank.max():,}. Give a number from {least:,} to {MAX_ROWS:,}.",
            field="n_anomalies",
        )
    skipped = [np.arange(r - n, r) for r, n in zip(distinct, n_skipped, strict=True) if n]
    last = max(int(rank.max()), int(ranked.sum() + n_skipped.sum()))
    return np.concatenate([*skipped, last + 1 + np.arange(n_anomalies - least)])


def stand_in_ids(rank: Ints, tiebreak: Ints) -> list[str]:
    """Without an ID column an anomaly goes by its rank, numbered further within a tie."""
    order = np.lexsort((tiebreak, rank))
    within = np.empty_like(rank)
    within[order] = np.arange(len(rank)) - np.searchsorted(rank[order], rank[order])
    return [
        f"rank-{r}/{w + 1}" if w else f"rank-{r}"
        for r, w in zip(rank.tolist(), within.tolist(), strict=True)
    ]


def _rank_by(place: Floats) -> Ints:
    """1, 2, ... from the lowest. A tie has the rank of its first place, and NaN has 0."""
    known = ~np.isnan(place)
    return np.where(known, np.searchsorted(np.sort(place[known]), place) + 1, 0)


def _as_whole_ranks(values: Floats) -> Floats:
    """NaN for all but whole numbers, once ties given as their mean place have their first one."""
    distinct, which, sizes = np.unique(values, return_inverse=True, return_counts=True)
    if np.any(distinct - np.floor(distinct) == 0.5):
        values = (distinct - (sizes - 1) / 2)[which]
    is_whole = (values >= 0) & (values < 1e15) & (values == np.round(values))
    return np.where(is_whole, values, np.nan)
