"""Soundings as a long CSV, one row a datum. It is streamed, and its rows may come in any order."""

import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from dss_core.arrays import Floats, Ints
from dss_core.emi.formats import milliseconds_in
from dss_core.errors import InputError, check_range
from dss_core.survey.formats.columns import HEAD_BYTES, SOUNDINGS, head_of, is_aside
from dss_core.survey.formats.notes import Notes, notes_in_lines
from dss_core.survey.formats.recording import MAX_ANOMALIES, Recording, Stored
from dss_core.tables.numbers import is_dummy, read_numbers
from dss_core.tables.reading import Source, Table, plain, read_named_columns

_OPTIONAL: dict[str, tuple[str, ...]] = {
    "kind": (),
    "known_item": (),
    "easting": ("x",),
    "northing": ("y",),
    "heading_deg": ("heading",),
    "measurement": ("repeat",),
    "recorded": ("recorded_s", "timestamp"),
}
_TEXT = ("id", "kind", "known_item", "measurement", "recorded")
# These are read from a sounding's first row.
_OF_A_SOUNDING = ("easting", "northing", "heading_deg", "recorded", "known_item")
_LABELS = ("transmitter", "receiver", "time_ms")
_CHUNK_ROWS, _HEAD_ROWS = 500_000, 100
_MOST_LABELS = 100_000


@dataclass
class _Seen:
    """What the first pass learns, as it spools the rows in a compact form."""

    # By whether it is a background, its ID and its measurement.
    slots: dict[tuple[bool, str, str], int] = field(default_factory=dict)
    about: dict[str, dict[int, object]] = field(default_factory=dict)  # by role, then by slot
    labels: tuple[Counter[float], ...] = field(
        default_factory=lambda: (Counter(), Counter(), Counter())
    )
    chunks: int = 0


def read(name: str, path: Path) -> Recording:
    head = head_of(path, name)
    table, headers = read_named_columns(head, SOUNDINGS, _OPTIONAL, HEAD_BYTES)
    if table.separator is None:
        raise InputError(f"{name} is a workbook. Soundings are read from CSV or HDF5.")
    notes = notes_in_lines(name, head.text().splitlines()[: table.header_row - 1])
    return _recording(table, headers, _chunks(head, path, table, headers), notes)


def from_frame(name: str, frame: pd.DataFrame) -> Recording:
    """A DataFrame with the same columns, which is too long to be read as text."""
    if any(frame.index.names):
        frame = frame.reset_index()
    head = Source.of(frame.head(_HEAD_ROWS), name)
    table, headers = read_named_columns(head, SOUNDINGS, _OPTIONAL)
    columns = frame.iloc[:, [table.places[header] for header in headers.values()]]
    columns = columns.set_axis([*headers], axis="columns").reset_index(drop=True)
    chunks = (columns[start : start + _CHUNK_ROWS] for start in range(0, len(frame), _CHUNK_ROWS))
    return _recording(table, headers, chunks, Notes(name))


def _chunks(
    head: Source, path: Path, table: Table, headers: dict[str, str]
) -> Iterator[pd.DataFrame]:
    """The file's rows, with a column for each role."""
    roles = {table.places[header]: role for role, header in headers.items()}
    has_decimal_commas = any("," in cell for cell in table.columns[headers["time_ms"]])
    with pd.read_csv(
        path,
        sep=table.separator,
        decimal="," if has_decimal_commas else ".",
        encoding=head.decoded().original_encoding,
        encoding_errors="replace",
        header=None,
        names=range(max(table.places.values()) + 2),
        index_col=False,
        skiprows=table.header_row,
        dtype={place: "category" for place, role in roles.items() if role in _TEXT},
        keep_default_na=False,
        na_values={place: [""] for place, role in roles.items() if role not in _TEXT},
        skipinitialspace=True,
        low_memory=False,
        chunksize=_CHUNK_ROWS,
    ) as reader:
        for chunk in reader:
            yield chunk[[*roles]].rename(columns=roles)


def _recording(
    table: Table, headers: dict[str, str], chunks: Iterable[pd.DataFrame], notes: Notes
) -> Recording:
    """Two passes: one learns the soundings, loops and gates, and one puts each value in place."""
    name = table.name
    try:
        with tempfile.TemporaryFile() as spool:
            seen = _spool(name, (_typed(chunk, table, headers) for chunk in chunks), spool)
            spool.seek(0)
            grid = [_usual(name, counts) for counts in seen.labels]
            cube = _assemble(name, seen, grid, spool)
    except InputError:
        raise
    except (ValueError, OSError) as error:  # pandas's parser errors are ValueErrors
        reason = str(error).strip()
        raise InputError(f"{name} cannot be read as a table of soundings: {reason}") from error

    is_background, ids, measurements = np.array([*seen.slots], object).T
    is_background = is_background.astype(bool)
    arrays: dict[str, Stored] = {
        "id": ids[~is_background],
        "time_ms": grid[-1],
        "data": cube[~is_background],
        "background": cube[is_background],
    }
    if "measurement" in headers:
        arrays["measurement"] = measurements[~is_background]
    for role, by_slot in seen.about.items():
        values = np.array([by_slot[slot] for slot in seen.slots.values()])
        arrays[role], arrays[f"background_{role}"] = values[~is_background], values[is_background]
    return Recording.of(name, arrays, notes)


def _typed(chunk: pd.DataFrame, table: Table, headers: dict[str, str]) -> pd.DataFrame:
    """Text as categories, and the rest as numbers, with NaN for a dummy or for anything else."""
    columns = {}
    for role, header in headers.items():
        column = chunk[role]
        if role in _TEXT:
            columns[role] = column.astype("category")
            continue
        if column.dtype.kind in "iuf":
            numbers = column.to_numpy(float, na_value=np.nan)
        else:
            cells = {header: column.astype(str).fillna("").str.strip().tolist()}
            rows = (chunk.index + table.header_row + 1).tolist()
            numbers = read_numbers(Table(table.name, cells, rows, table.separator), header)
        columns[role] = np.where(is_dummy(numbers), np.nan, numbers)
    frame = pd.DataFrame(columns, index=chunk.index)
    frame["time_ms"] *= milliseconds_in(headers["time_ms"])
    return _without_asides(frame, headers["id"])


def _without_asides(frame: pd.DataFrame, id_header: str) -> pd.DataFrame:
    names, has_time = frame["id"].cat.categories, frame["time_ms"].notna()
    asides = np.zeros(len(frame), bool)
    for timed in (True, False):
        found = [name for name in names if is_aside(str(name).strip(), id_header, has_time=timed)]
        asides |= (frame["id"].isin(found) & (has_time == timed)).to_numpy()
    return frame[~asides] if asides.any() else frame


def _spool(name: str, frames: Iterator[pd.DataFrame], spool: IO[bytes]) -> _Seen:
    """Write each row as its sounding's slot, its three labels and its value."""
    seen = _Seen()
    for frame in frames:
        slots, first_rows, which = _slots(name, frame, seen)
        rows = np.array([slots[which], *(frame[role] for role in (*_LABELS, "value"))], "f4")
        slot, *labels, value = rows
        if np.any(orphans := (slot < 0) & ~np.isnan(value)):
            row = frame.index[orphans.argmax()] + 1
            raise InputError(f"{name} has a value with no ID, in data row {row:,}.")
        for role in (each for each in _OF_A_SOUNDING if each in frame):
            firsts = (
                frame[role].iloc[first_rows].astype(object).fillna("" if role in _TEXT else np.nan)
            )
            seen.about.setdefault(role, {}).update(zip(slots.tolist(), firsts, strict=True))
        for counts, values in zip(seen.labels, labels, strict=True):
            counts.update(pd.Series(values).value_counts().to_dict())
            different = f"The number of different gates or loops in {name}"
            check_range(different, len(counts), 0, _MOST_LABELS)
        np.save(spool, rows[:, slot >= 0])
        seen.chunks += 1
    return seen


def _slots(name: str, frame: pd.DataFrame, seen: _Seen) -> tuple[Ints, Ints, Ints]:
    """For each sounding here, its slot (-1 with no ID) and first row; and each row's sounding."""
    ids = [str(each).strip() for each in frame["id"].cat.categories]
    measurements, of_row = [""], np.zeros(len(frame), np.int64)
    if "measurement" in frame:
        measurements += [str(each).strip() for each in frame["measurement"].cat.categories]
        of_row += frame["measurement"].cat.codes.to_numpy(np.int64) + 1  # -1 is empty
    soundings = frame["id"].cat.codes.to_numpy(np.int64) * len(measurements) + of_row
    codes = 2 * soundings + _is_background(name, frame)
    distinct, first_rows, which = np.unique(codes, return_index=True, return_inverse=True)
    slots = []
    for code in distinct.tolist():
        sounding, is_background = divmod(code, 2)
        index, measurement = divmod(sounding, len(measurements))
        if index >= 0 and ids[index]:
            key = bool(is_background), ids[index], measurements[measurement]
            slots.append(seen.slots.setdefault(key, len(seen.slots)))
        else:
            slots.append(-1)
    check_range(f"The number of soundings in {name}", len(seen.slots), 0, MAX_ANOMALIES)
    return np.array(slots, np.int64), first_rows, which


def _is_background(name: str, frame: pd.DataFrame) -> Ints:
    if "kind" not in frame:
        return np.zeros(len(frame), np.int64)
    column = frame["kind"].cat.remove_unused_categories()
    kinds = [plain(str(each)) for each in column.cat.categories]
    for kind in set(kinds) - {"background", "anomaly", ""}:
        raise InputError(f"{name} has the kind '{kind[:40]}'; use anomaly or background.")
    by_code = np.array([kind == "background" for kind in [*kinds, ""]], np.int64)  # -1 is empty
    return np.asarray(by_code[column.cat.codes])


def _usual(name: str, counts: Counter[float]) -> Floats:
    """The labels that most soundings share. A stray one spoils only its own sounding."""
    if not counts:
        raise InputError(f"{name} needs numbers for transmitter, receiver and time_ms.")
    most = max(counts.values())
    return np.array(sorted(label for label, n in counts.items() if n > most / 2))


def _assemble(name: str, seen: _Seen, grid: list[Floats], spool: IO[bytes]) -> Floats:
    """(sounding, transmitter, receiver, gate), with NaN for a value that is missing or repeated."""
    shape = (len(seen.slots), *map(len, grid))
    n_rows = seen.labels[0].total()
    if not seen.slots or np.prod(shape, dtype=float) > 3 * n_rows:
        raise InputError(
            f"{name} has {n_rows:,} values, far too few for {shape[0]:,} soundings of "
            f"{' × '.join(map(str, shape[1:]))}."
        )
    cube, times_set = np.full(shape, np.nan, "f4"), np.zeros(shape, np.uint8)
    for _ in range(seen.chunks):
        slot, *labels, value = np.load(spool)
        at = [np.searchsorted(axis[:-1], label) for axis, label in zip(grid, labels, strict=True)]
        known = np.all(
            [axis[i] == label for axis, i, label in zip(grid, at, labels, strict=True)], axis=0
        )
        flat = np.ravel_multi_index((slot.astype(np.int64), *at), shape)[known]
        cube.reshape(-1)[flat] = value[known]
        np.add.at(times_set.reshape(-1), flat, np.uint8(1))
    cube[times_set > 1] = np.nan
    return cube
