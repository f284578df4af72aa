"""Where compiled kernels are kept between runs."""

import hashlib
import shutil
import sys
import time
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from dss_core.errors import InputError
from dss_core.runtime.folders import data_folder

_KEPT_DAYS = 30


@cache
def compiled_code_folder() -> Path | None:
    """In the user's cache folder, or else with the data. None if neither can be written.

    There is one for each state of the source. numba checks only the file that a kernel is in, so
    it would keep old callees from other files.
    """
    kernels = Path(__file__).parent / "kernels"
    digest = hashlib.sha256(f"{kernels} {sys.version} {version('numba')}".encode())
    for path in sorted(kernels.glob("*.py")):
        digest.update(f"{path.stat().st_mtime_ns} {path.stat().st_size}".encode())
    for parent in (
        lambda: user_cache_path("uxo-dss", appauthor=False),
        lambda: data_folder("compiled"),
    ):
        with suppress(InputError, OSError):
            folder = parent() / digest.hexdigest()[:16]
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "used").write_text("The time of this file says when it was last used.")
            _prune(folder.parent)
            return folder
    return None


def _prune(parent: Path) -> None:
    """Other installations may share the folder, so only what has long been unused is removed."""
    for folder in parent.glob("[0-9a-f]" * 16):
        with suppress(OSError):
            last_used = max(each.stat().st_mtime for each in (folder, *folder.iterdir()))
            if time.time() - last_used > _KEPT_DAYS * 86400:
                shutil.rmtree(folder)
