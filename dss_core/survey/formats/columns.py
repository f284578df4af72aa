"""The columns of each kind of site table, by which a file's kind is told."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import h5py

from dss_core.emi.formats import AXES, ID, TIME
from dss_core.errors import InputError
from dss_core.survey.ddd import METRICS
from dss_core.tables.reading import Source, header_key, plain, read_table
from dss_core.tables.workbooks import is_workbook

Kind = Literal["metrics", "polarizabilities", "soundings"]

LOOPS = {"transmitter": ("tx",), "receiver": ("rx",)}
SOUNDINGS = {**ID, **LOOPS, **TIME, "value": ("data", "datum")}
POLARIZABILITIES = ID | TIME | AXES
SITE_METRICS = {
    name: (label, f"{name} best", f"{label} best") for name, (label, _) in METRICS.items()
}
_COMMENT_MARKS = ("#", "/", "%", "!", ";", "*", "'", "--", "```")
HEAD_BYTES = 2**18


def kind_of(path: Path, name: str) -> Kind:
    return "soundings" if h5py.is_hdf5(path) else kind_of_table(head_of(path, name))


def kind_of_table(source: Source) -> Kind:
    """By the header row alone: a title or a comment may mention anything."""
    known = _keys(SOUNDINGS | POLARIZABILITIES | SITE_METRICS)
    table = read_table(source, lambda cells: sum(header_key(cell) in known for cell in cells))
    headers = set(map(header_key, table.columns))
    telling: dict[Kind, set[str]] = {
        "soundings": _keys(LOOPS),
        "polarizabilities": _keys(AXES),
        "metrics": _keys(SITE_METRICS),
    }
    kind = max(telling, key=lambda kind: len(headers & telling[kind]))
    if not headers & telling[kind]:
        raise InputError(
            f"{source.name} has no columns for soundings (transmitter, receiver), polarizabilities "
            "(L1) or metrics (ZMOS). If it holds dig results, add it as ground truth."
        )
    return kind


def head_of(path: Path, name: str) -> Source:
    """The first lines of a text file, which may be huge; or the whole of a workbook."""
    start = Source.from_path(path, HEAD_BYTES).content
    if is_workbook(start):
        return Source(name, Source.from_path(path).content)
    if len(start) == HEAD_BYTES:  # end on a whole line, in an 8-bit or a 16-bit encoding
        end = max(start.rfind(b"\n"), start.rfind(b"\r")) + 1
        if start.startswith(b"\xff\xfe"):
            end += end % 2
        start = start[:end]
    return Source(name, start)


def is_aside(name: str, id_header: str, *, has_time: bool) -> bool:
    """Whether a row with this ID is no datum: a total, a comment, or a joined file's header."""
    if plain(name) in ("total", "totals", "grand total"):
        return True
    return not has_time and (name.startswith(_COMMENT_MARKS) or name == id_header)


def _keys(roles: Mapping[str, Sequence[str]]) -> set[str]:
    return {header_key(name) for role, others in roles.items() for name in (role, *others)}
