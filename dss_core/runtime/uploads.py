"""Files that a page is working on, kept under their SHA-256 and outside the cache."""

import hashlib
import re
import tempfile
import time
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO

from dss_core.errors import InputError
from dss_core.runtime.folders import OWNER, data_folder
from dss_core.tables.reading import MAX_BYTES, Source

KEPT_DAYS = 30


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
    """Copy a stream to the data folder, and drop uploads that are past their time."""
    folder, digest = _folder(), hashlib.sha256()
    try:
        for old in folder.iterdir():
            if old.is_file() and time.time() - old.stat().st_mtime > KEPT_DAYS * 86400:
                old.unlink(missing_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            partial = Path(scratch) / "partial"
            with partial.open("wb") as file:
                while block := stream.read(2**20):
                    digest.update(block)
                    file.write(block)
            partial.replace(folder / digest.hexdigest())
    except OSError as error:
        raise InputError(f"{name} could not be stored: {error.strerror}.") from error
    return Upload(name, digest.hexdigest())
