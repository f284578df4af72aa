"""Compiling the kernels ahead of use. It happens once, and takes about half a minute."""

import re
import subprocess
import sys
import threading
from functools import cache
from pathlib import Path

import dss_core.emi
from dss_core.emi.compiled_code import compiled_code_folder

_LOADED = threading.Event()


def is_compiled() -> bool:
    folder = compiled_code_folder()
    return _LOADED.is_set() or bool(folder and (folder / "complete").exists())


def progress() -> float:
    """The share of kernels whose compiled code is on disk."""
    folder = compiled_code_folder()
    return min(len([*folder.rglob("*.nbi")]) / _number_of_kernels(), 1) if folder else 0


@cache
def _number_of_kernels() -> int:
    sources = (Path(dss_core.emi.__file__).parent / "kernels").glob("*.py")
    return sum(
        len(re.findall(r"^@(?:inner|kernel)$", path.read_text("utf-8"), re.M)) for path in sources
    )


def load_kernels() -> None:
    """Call each kernel once, which compiles it or loads it from disk."""
    try:
        sounding = dss_core.simulate_sounding([dss_core.Buried("37mm", 0, 0, 0.2)])
        dss_core.invert(sounding, noise="typical", objects=1)
        from dss_core.forecast import library_match, presets, site_model, statistic, typical  # noqa: PLC0415

        library_match.library_match(
            site_model.site_model(presets.EXAMPLE), statistic.Effort(8, 2, 1)
        )
        typical.typical(presets.EXAMPLE)
        from dss_core.classify.sources import load_kernels as load_classifier  # noqa: PLC0415

        load_classifier()
        if (folder := compiled_code_folder()) and folder.is_dir():
            (folder / "complete").touch()
    finally:
        _LOADED.set()


def start() -> threading.Thread:
    """Load in the background. Compiling holds the GIL, so another process does that."""

    def work() -> None:
        if compiled_code_folder() and not is_compiled():
            subprocess.run([sys.executable, "-m", __name__], check=False)
        load_kernels()

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread


if __name__ == "__main__":
    load_kernels()
