"""The core of uxo-dss. Public names load on first use, so that commands and jobs start quickly."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dss_core.emi.dipoles import Buried as Buried
    from dss_core.emi.dipoles import invert as invert
    from dss_core.emi.dipoles import simulate_sounding as simulate_sounding
    from dss_core.errors import InputError as InputError
    from dss_core.roc.binormal import fit_binormal as fit_binormal
    from dss_core.roc.binormal import fit_binormal_counts as fit_binormal_counts
    from dss_core.stopdig.goals import Goal as Goal
    from dss_core.stopdig.sampling import compliance_bound as compliance_bound
    from dss_core.stopdig.sampling import compliance_sample_size as compliance_sample_size
    from dss_core.stopdig.tail import assess_stop as assess_stop

__version__ = "0.1.0"

_PUBLIC = {
    "InputError": "errors",
    "Buried": "emi.dipoles",
    "invert": "emi.dipoles",
    "simulate_sounding": "emi.dipoles",
    "fit_binormal": "roc.binormal",
    "fit_binormal_counts": "roc.binormal",
    "Goal": "stopdig.goals",
    "compliance_bound": "stopdig.sampling",
    "compliance_sample_size": "stopdig.sampling",
    "assess_stop": "stopdig.tail",
}


def __getattr__(name: str) -> object:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'dss_core' has no attribute '{name}'")
    return getattr(import_module(f"dss_core.{_PUBLIC[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *_PUBLIC])
