"""Where compiled kernels are kept between runs."""

import hashlib
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path


@cache
def compiled_code_folder() -> Path:
    """One folder for each state of the source.

    numba checks only the file that a kernel is in, so it would keep old callees from other files.
    """
    kernels = Path(__file__).parent / "kernels"
    digest = hashlib.sha256(f"{kernels} {sys.version} {version('numba')}".encode())
    for path in sorted(kernels.glob("*.py")):
        digest.update(f"{path.stat().st_mtime_ns} {path.stat().st_size}".encode())
    return user_cache_path("uxo-dss", appauthor=False) / digest.hexdigest()[:16]
