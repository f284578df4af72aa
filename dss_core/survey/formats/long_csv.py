"""Soundings as a long CSV, one row a datum. It is streamed, and its rows may come in any order."""

import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from dss_core.arrays import Floats, Ints
from dss_core.emi.formats import ID, TIME, milliseconds_in
from dss_core.errors import InputError, check_range
from dss_core.survey.formats import soundings
from dss_core.tables.numbers import read_numbers
from dss_core.tables.reading import Source, Table, plain, read_named_columns

_NEEDED = {
    **ID,
    "transmitter": ("tx",),
    "receiver": ("rx",),
    **TIME,
    "value": ("data", "datum"),
}
_OPTIONAL: dict[str, tuple[str, ...]] = {"kind": (), "easting": ("x",), "northing": ("y",)}
_NOTE = re.compile(
    r"^\W*(sensor|height[^:=\n]*?|to.built.in|synthetic)\s*[:=]\s*([^\r\n;\t\"]*?)[,;\t \"]*$",
    re.M | re.I,
)
_HEAD_BYTES, _CHUNK_ROWS = 2**18, 500_000


@dataclass
class _Seen:
    """What the first pass learns, as it spools the rows in a compact form."""

    slots: dict[tuple[bool, str], int] = field(default_factory=dict)  # is a background, and ID
    places: dict[int, tuple[float, float]] = field(default_factory=dict)
    labels: tuple[Counter[float], ...] = field(
        default_factory=lambda: (Counter(), Counter(), Counter())
    )
    chunks: int = 0


def convert(name: str, path: Path, target: Path) -> None:
    start = Source.from_path(path, _HEAD_BYTES).content
    if len(start) == _HEAD_BYTES:  # end on a whole line, in an 8-bit or a 16-bit encoding
        end = max(start.rfind(b"\n"), start.rfind(b"\r")) + 1
        start = start[: end + (end % 2) * start.startswith(b"\xff\xfe")]
    head = Source(name, start)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        try:
            with Path(scratch, "rows").open("w+b") as spool:
                seen = _spool(name, _chunks(head, path), spool)
                spool.seek(0)
                grid = [_usual(name, counts) for counts in seen.labels]
                cube = _assemble(name, seen, grid, spool)
        except InputError:
            raise
        except (ValueError, OSError) as error:  # pandas's parser errors are ValueErrors
            raise InputError(
                f"{name} cannot be read as a table of soundings: {str(error).strip()}"
            ) from error
        is_background = np.array([background for background, _ in seen.slots])
        ids = [name for background, name in seen.slots if not background]
        places = np.array(
            [
                seen.places.get(slot, (np.nan,) * 2)
                for slot in np.flatnonzero(~is_background).tolist()
            ]
        )
        arrays = (
            dict(zip(("easting", "northing"), places.T, strict=True)) if seen.places and ids else {}
        )
        notes = _notes(head)
        with soundings.writing(
            Path(scratch, "h5"), ids, grid[2], cube.shape[1:3], cube[is_background], arrays, notes
        ) as data:
            data[...] = cube[~is_background]
        Path(scratch, "h5").replace(target)


def _notes(head: Source) -> dict[str, str]:
    """From lines such as '# height_m: 0.16' above the header."""
    notes = {}
    for typed, value in _NOTE.findall(head.text()[:5000].replace("\r", "\n")):
        key = plain(typed).replace(" ", "_")
        if key.startswith("height") and key not in ("height", "height_m"):
            raise InputError(f"{head.name} gives '{typed}'; write it as height_m, in metres.")
        notes["height_m" if key == "height" else key] = (
            value if key == "sensor" else value.replace(",", ".")
        )
    return notes


def _chunks(head: Source, path: Path) -> Iterator[pd.DataFrame]:
    """Frames whose columns are the roles. A cell that is not a number is NaN."""
    table, headers = read_named_columns(head, _NEEDED, _OPTIONAL, _HEAD_BYTES)
    if table.separator is None:
        raise InputError(f"{head.name} is a workbook. Soundings are read from CSV or HDF5.")
    numeric = [role for role in headers if role not in ("id", "kind")]
    comma = any("," in cell for cell in table.columns[headers["time_ms"]])
    roles = {table.places[header]: role for role, header in headers.items()}
    with pd.read_csv(
        path,
        sep=table.separator,
        decimal="," if comma else ".",
        encoding=head.decoded().original_encoding,
        encoding_errors="replace",
        header=None,
        names=range(max(table.places.values()) + 2),
        index_col=False,
        skiprows=table.header_row,
        dtype={place: "category" for place, role in roles.items() if role not in numeric},
        keep_default_na=False,
        na_values={place: [""] for place, role in roles.items() if role in numeric},
        skipinitialspace=True,
        low_memory=False,
        chunksize=_CHUNK_ROWS,
    ) as reader:
        for raw in reader:
            frame = raw[[*roles]].rename(columns=roles)
            for role in numeric:
                if frame[role].dtype.kind not in "if":
                    cells = {headers[role]: frame[role].fillna("").astype(str).str.strip().tolist()}
                    rows = (frame.index + table.header_row + 1).tolist()
                    frame[role] = read_numbers(
                        Table(head.name, cells, rows, table.separator), headers[role]
                    )
            frame["time_ms"] *= milliseconds_in(headers["time_ms"])
            yield frame


def _spool(name: str, frames: Iterator[pd.DataFrame], spool: IO[bytes]) -> _Seen:
    seen = _Seen()
    for frame in frames:
        names = [str(each).strip() for each in frame["id"].cat.categories]
        codes = 2 * frame["id"].cat.codes.to_numpy(np.int64) + _is_background(name, frame)
        distinct, first, which = np.unique(codes, return_index=True, return_inverse=True)
        keys = [
            (bool(code % 2), names[code // 2] if code >= 0 else "") for code in distinct.tolist()
        ]
        slots = np.array(
            [seen.slots.setdefault(key, len(seen.slots)) if key[1] else -1 for key in keys]
        )
        check_range(
            f"The number of soundings in {name}", len(seen.slots), 0, soundings.MAX_ANOMALIES
        )
        rows = np.array(
            [
                slots[which],
                *(frame[role] for role in ("transmitter", "receiver", "time_ms", "value")),
            ],
            "f4",
        )
        if np.any((rows[0] < 0) & ~np.isnan(rows[4])):
            raise InputError(
                f"{name} has a value with no ID, in data row "
                f"{frame.index[np.argmax((rows[0] < 0) & ~np.isnan(rows[4]))] + 1:,}."
            )
        if "easting" in frame and "northing" in frame:
            seen.places |= dict(
                zip(
                    slots.tolist(),
                    frame[["easting", "northing"]].to_numpy()[first].tolist(),
                    strict=True,
                )
            )
        for counts, values in zip(seen.labels, rows[1:4], strict=True):
            counts.update(pd.Series(values).value_counts().to_dict())
            check_range(
                f"The number of different gates or loops in {name}", len(counts), 0, 100_000
            )
        np.save(spool, rows[:, rows[0] >= 0])
        seen.chunks += 1
    return seen


def _is_background(name: str, frame: pd.DataFrame) -> Ints:
    if "kind" not in frame:
        return np.zeros(len(frame), np.int64)
    kinds = [plain(str(each)) for each in frame["kind"].cat.categories]
    for kind in set(kinds) - {"background", "anomaly", ""}:
        raise InputError(f"{name} has the kind '{kind[:40]}'; use anomaly or background.")
    return np.array([kind == "background" for kind in [*kinds, ""]], np.int64)[
        frame["kind"].cat.codes
    ]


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
