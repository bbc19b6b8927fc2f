"""The decorator for hot loops."""

from collections.abc import Callable
from functools import partial
from typing import Any

from numba import njit


def compiled(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Returns the function compiled by Numba, to run without the GIL. `options` are those of `njit`.

    The machine code is kept in NUMBA_CACHE_DIR, beside the source, or in the user's cache. Where none
    can be written, each process compiles anew: in a shared temporary folder, another user could plant code.
    """
    if function is None:
        return partial(compiled, **options)
    try:
        return njit(cache=True, nogil=True, **options)(function)
    except RuntimeError:  # Numba found no folder to write to
        return njit(nogil=True, **options)(function)
