"""Writing users' files: whole or not at all, and never over anything that could be lost."""

import hashlib
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import combinations, product
from pathlib import Path

from dss_core.errors import InputError
from dss_core.runtime.folders import data_folder


def check_outputs(
    *, reads: Iterable[Path | None], writes: Iterable[Path | None], force: bool
) -> None:
    """Refuse, before any work is done, an output that would replace something.

    A file that `write_files` wrote, and that nobody has changed since, holds no one's work.
    `force` allows any other file to be replaced, but never an input or another output.
    """
    inputs, outputs = list(filter(None, reads)), list(filter(None, writes))
    for path, source in product(outputs, inputs):
        if _same_file(path, source):
            raise InputError(f"{path} is an input file, and would be overwritten.")
    for first, second in combinations(outputs, 2):
        if _same_file(first, second):
            raise InputError(f"{first} is named for two outputs. Give each its own file.")
    for path in outputs:
        if not path.resolve().parent.is_dir():
            raise InputError(f"Cannot write {path}: its folder does not exist.")
        if path.exists() and not path.is_file():
            raise InputError(f"Cannot write {path}: it is a folder or a device, not a file.")
        if path.exists() and not (force or _is_as_we_wrote_it(path)):
            raise InputError(
                f"{path} exists, and may hold someone's work. Choose another name, or give "
                "--force to replace it."
            )


@contextmanager
def writing_whole(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` only if the block finishes."""
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".uxo-dss-") as scratch:
            partial = Path(scratch, path.name)
            yield partial
            partial.replace(target)
    except OSError as error:
        may_be_open = isinstance(error, PermissionError) and target.exists()
        hint = " If another program has it open, close it there." if may_be_open else ""
        raise InputError(f"Cannot write {path}: {error.strerror or error}.{hint}") from error


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write every file, or none if one cannot be written."""
    with ExitStack() as stack:
        for path, content in contents.items():
            stack.enter_context(writing_whole(path)).write_bytes(content)
    for path, content in contents.items():
        with suppress(InputError, OSError):  # without a receipt, replacing it will need --force
            _receipt(path).write_bytes(hashlib.sha256(content).digest())


def _same_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return str(first.resolve()).casefold() == str(second.resolve()).casefold()


def _receipt(path: Path) -> Path:
    """Where the SHA-256 of what we last wrote to this path is kept."""
    return data_folder("written") / hashlib.sha256(bytes(path.resolve())).hexdigest()


def _is_as_we_wrote_it(path: Path) -> bool:
    with suppress(InputError, OSError), path.open("rb") as file:
        return _receipt(path).read_bytes() == hashlib.file_digest(file, "sha256").digest()
    return False
