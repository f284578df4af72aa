"""The one cache in front of the core. It holds nothing that cannot be computed again."""

import hashlib
import io
import logging
import shutil
import sqlite3
import threading
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, get_type_hints

import diskcache
import msgspec
from diskcache.core import MODE_PICKLE, UNKNOWN

import dss_core
from dss_core.errors import InputError
from dss_core.runtime.codec import decode, encode
from dss_core.runtime.folders import OWNER, data_folder

P = ParamSpec("P")
T = TypeVar("T")

_SIZE_LIMIT_BYTES = 2**31
_MOST_HELD = 4
_FAULTS = (InputError, OSError, sqlite3.Error, diskcache.Timeout)
_log = logging.getLogger(__name__)


class PlainDisk(diskcache.Disk):
    """Stores plain data only. diskcache's own Disk unpickles what it reads (CVE-2025-69872)."""

    def store(self, value: object, read: bool, key: object = UNKNOWN) -> Any:
        content = encode(value)
        if len(content) < self.min_file_size:
            return super().store(content, False, key)
        return super().store(io.BytesIO(content), True, key)  # bytes are written line by line

    def fetch(self, mode: int, filename: str | None, value: object, read: bool) -> object:
        if mode == MODE_PICKLE:
            raise OSError("The cache holds a pickle, which this program did not write.")
        try:
            return msgspec.msgpack.decode(super().fetch(mode, filename, value, False))
        except (msgspec.DecodeError, TypeError) as error:
            raise OSError("A cache entry is damaged.") from error  # diskcache takes this as a miss

    def get(self, key: object, raw: bool) -> object:
        return super().get(key, raw=True)


def disk() -> diskcache.Cache:
    """The cache, opened afresh if its folder has been deleted."""
    folder = data_folder("cache")
    if not (folder / "cache.db").exists():
        _open.cache_clear()
    return _open(folder)


@cache
def _open(folder: Path) -> diskcache.Cache:
    def attempt() -> diskcache.Cache:
        return diskcache.Cache(
            str(folder), timeout=10, disk=PlainDisk, size_limit=_SIZE_LIMIT_BYTES
        )

    try:
        return attempt()
    except sqlite3.DatabaseError as error:
        if not _is_corrupt(error):
            raise
        shutil.rmtree(folder, ignore_errors=True)
        return attempt()


def load(key: str, kind: type[T]) -> T | None:
    try:
        content = disk().get(key)
        return None if content is None else decode(content, kind)
    except (*_FAULTS, msgspec.DecodeError, TypeError) as error:
        _recover(error)
        return None


def save(key: str, value: object) -> bool:
    """Returns False if the value could not be kept, as on a full disk."""
    try:
        return bool(disk().set(key, encode(value)))
    except _FAULTS as error:
        _recover(error)
        return False


def key_for(function: Callable[..., object], *arguments: object) -> str:
    name = f"{_code_version()} {OWNER.get()} {function.__module__}.{function.__qualname__}"
    return hashlib.sha256(encode([name, arguments])).hexdigest()


def cached(function: Callable[P, T]) -> Callable[P, T]:
    """Remember a pure function's results. Its return annotation says how to read them back."""
    kind = get_type_hints(function)["return"]

    @wraps(function)
    def remembered(*args: P.args, **kwargs: P.kwargs) -> T:
        key = key_for(function, args, kwargs)
        result: T | None = load(key, kind)
        if result is None:
            result = function(*args, **kwargs)
            save(key, result)
        return result

    return remembered


def held(function: Callable[P, T]) -> Callable[P, T]:
    """Keep a pure function's last few results in memory, where reading them back is too slow."""
    kept: dict[str, T] = {}  # the least recently used first
    lock = threading.Lock()

    @wraps(function)
    def remembered(*args: P.args, **kwargs: P.kwargs) -> T:
        key = key_for(function, str(data_folder()), args, kwargs)
        result = kept.get(key) or function(*args, **kwargs)
        with lock:
            kept.pop(key, None)
            kept[key] = result
            for old in [*kept][:-_MOST_HELD]:
                del kept[old]
        return result

    return remembered


def if_known(function: Callable[..., T], *args: object) -> T | None:
    """What a `cached` function remembers for these arguments. Nothing is computed."""
    result: T | None = load(key_for(function, args, {}), get_type_hints(function)["return"])
    return result


@cache
def _code_version() -> str:
    digest = hashlib.sha256()
    for path in sorted(Path(dss_core.__file__).parent.rglob("*")):
        if path.suffix in (".py", ".csv", ".toml"):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def _is_corrupt(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", 0) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _recover(error: Exception) -> None:
    _log.warning("The cache is unusable (%s); computing without it.", error)
    if _is_corrupt(error):
        shutil.rmtree(data_folder("cache"), ignore_errors=True)
