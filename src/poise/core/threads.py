"""Sharing work that releases the GIL, such as a kernel's or a transform's, among the cores."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from typing import TypeVar

from poise.core.contexts import set_to

Item = TypeVar("Item")
Result = TypeVar("Result")
_LONG_FROM = 2**21
_MOST_FOR_A_PASS = 8
_is_alone = ContextVar("is_alone", default=False)


def on_one_thread() -> contextlib.AbstractContextManager[None]:
    """For a worker among others, which fill the cores already."""
    return set_to(_is_alone, True)


def usable_threads() -> int:
    """`NUMBA_NUM_THREADS`, which by default is the number of this process's cores."""
    import numba

    return 1 if _is_alone.get() else int(numba.config.NUMBA_NUM_THREADS)


def threads_for_pass(size: int) -> int:
    return min(usable_threads(), _MOST_FOR_A_PASS) if size >= _LONG_FROM else 1


def on_threads(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """`map`. The results come in order, so their sum does not depend on the number of threads."""
    if threads <= 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(function, items)
