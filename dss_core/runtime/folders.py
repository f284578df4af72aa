"""The user's data folder. The choice travels in the environment, so spawned jobs share it."""

import os
from contextvars import ContextVar
from pathlib import Path

from platformdirs import user_data_path

from dss_core.errors import InputError

DATA_DIR_VARIABLE = "UXO_DSS_DATA_DIR"

# Whose uploads, cached results and jobs are in reach: an account's ID, or "" with no accounts.
OWNER: ContextVar[str] = ContextVar("owner", default="")


def data_folder(name: str = "") -> Path:
    """The data folder, or a folder in it, created private to the user."""
    root = Path(os.environ.get(DATA_DIR_VARIABLE) or user_data_path("uxo-dss", appauthor=False))
    try:
        if not (folder := root / name).is_dir():
            root.mkdir(0o700, parents=True, exist_ok=True)
            folder.mkdir(0o700, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot use the data folder {root}: {error.strerror}.") from error
    return folder
