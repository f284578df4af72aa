"""Compiled kernels: numbers in, numbers out. The layer above checks the input.

A tensor is stored as its six elements xx, yy, zz, xy, xz, yz. Soundings are (channel, pair) and
have been divided by each channel's noise, so a sum of squared residuals is a chi-square.
"""

from collections.abc import Callable
from typing import Any

import numba

from dss_core.emi.compiled_code import compiled_code_folder


def _compiler(**options: bool) -> Callable[[Callable[..., Any]], Any]:
    def decorate(function: Callable[..., Any]) -> Any:
        usual, folder = numba.config.CACHE_DIR, compiled_code_folder()
        numba.config.CACHE_DIR = str(folder)
        try:
            return numba.njit(
                cache=folder is not None,
                nogil=True,
                error_model="numpy",
                fastmath={"reassoc", "contract", "arcp", "nsz"},  # NaN must still compare as NaN
                **options,
            )(function)
        finally:
            numba.config.CACHE_DIR = usual

    return decorate


kernel = _compiler()
# For code that allocates nothing. Reference counting would cost more than its arithmetic, and
# threads that share a sensor would queue on its counts.
inner = _compiler(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)
