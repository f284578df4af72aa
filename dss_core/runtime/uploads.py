"""Files that a page is working on, kept under their SHA-256 and outside the cache."""

import hashlib
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from functools import cache, lru_cache
from pathlib import Path
from typing import IO

from dss_core.errors import InputError
from dss_core.runtime.folders import OWNER, data_folder
from dss_core.tables.reading import MAX_BYTES, Source

KEPT_DAYS = 30
_PARTIAL = ".partial"


@dataclass(frozen=True)
class Upload:
    name: str
    sha256: str

    @classmethod
    def of(cls, path: Path) -> "Upload":
        """The name and SHA-256 of a file, which stays where it is."""
        try:
            state = path.stat()
            return cls(path.name, _sha256_of(path, state.st_size, state.st_mtime_ns, state.st_ino))
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error

    def exists(self) -> bool:
        """Whether the working copy is there, and still has its SHA-256."""
        if not re.fullmatch("[0-9a-f]{64}", self.sha256):
            return False
        try:
            return Upload.of(_folder() / self.sha256).sha256 == self.sha256
        except InputError:
            return False

    def path(self) -> Path:
        if not self.exists():
            raise self._lost()
        return _folder() / self.sha256

    def source(self) -> Source:
        source = Source(self.name, Source.from_path(self.path()).content)
        if len(source.content) <= MAX_BYTES and source.sha256 != self.sha256:
            raise self._lost()
        return source

    def _lost(self) -> InputError:
        return InputError(
            f"{self.name} is no longer on the server, or is damaged. Upload it again."
        )


@lru_cache(4096)
def _sha256_of(path: Path, *_state: int) -> str:
    """Hashed again only when the file's state changes, since soundings run to gigabytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _folder() -> Path:
    return data_folder(f"uploads-{OWNER.get()}".rstrip("-"))


def store(name: str, stream: IO[bytes]) -> Upload:
    """Copy a stream to the data folder."""
    key = secrets.token_hex(16)
    add_piece(name, key, 0, stream)
    return finish(name, key)


def add_piece(name: str, key: str, offset: int, stream: IO[bytes]) -> int:
    """Add to the file that is arriving under this key, and return its size so far."""
    with _storing(name, key) as partial, partial.open("ab") as file:
        if file.tell() != offset:
            raise InputError(f"A piece of {name} was lost on its way. Upload it again.")
        shutil.copyfileobj(stream, file)
        return file.tell()


def finish(name: str, key: str) -> Upload:
    """Keep the file that has arrived, and drop those that are past their time."""
    with _storing(name, key) as partial:
        with partial.open("rb") as file:
            upload = Upload(name, hashlib.file_digest(file, "sha256").hexdigest())
        if upload.exists():  # it may be open, and then Windows would refuse to replace it
            upload.path().touch()
            partial.unlink()
        else:
            partial.replace(partial.with_name(upload.sha256))
    _drop_old(partial.parent, today=date.today())
    return upload


@contextmanager
def _storing(name: str, key: str) -> Iterator[Path]:
    if not re.fullmatch("[0-9a-f]{32}", key):
        raise InputError(f"The upload of {name} has no valid key.")
    partial = _folder() / f"{key}{_PARTIAL}"
    try:
        yield partial
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise InputError(f"{name} could not be stored: {error.strerror}.") from error


@cache
def _drop_old(folder: Path, today: date) -> None:
    """Once a day, since a folder may hold thousands."""
    for old in folder.iterdir():
        with suppress(OSError):  # as on Windows, if it is open
            kept_days = 1 if old.suffix == _PARTIAL else KEPT_DAYS
            if (today - date.fromtimestamp(old.stat().st_mtime)).days > kept_days:
                old.unlink()
