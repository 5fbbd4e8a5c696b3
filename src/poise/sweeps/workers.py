"""Carrying out calls on this computer's cores or on a Dask cluster, whatever becomes of each."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from poise._version import __version__
from poise.errors import InputError, require_extra

Call = Callable[[], Any]
Outcome = tuple[int, Any, str | None]
"""The place of a call, and either its result or why there is none."""

_DIED = "Its worker process died, perhaps for lack of memory."


def _attempt(place: int, call: Call, version: str) -> Outcome:
    from threadpoolctl import threadpool_limits

    if version != __version__:
        return place, None, f"Its worker has poise {__version__}, and the sweep has {version}."
    try:
        with threadpool_limits(1):  # sums in BLAS depend on the number of threads
            return place, call(), None
    except Exception as error:  # a job may be a user's code, and must not stop the others
        return place, None, f"{type(error).__name__}: {error}"


def _in_pool(calls: dict[int, Call], workers: int) -> Iterator[Outcome]:
    from joblib import Parallel, delayed

    pool = Parallel(workers, return_as="generator_unordered", batch_size=1, max_nbytes=None)
    yield from pool(delayed(_attempt)(place, call, __version__) for place, call in calls.items())


def locally(calls: Sequence[Call], workers: int | None) -> Iterator[Outcome]:
    from joblib import cpu_count
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    left, workers = dict(enumerate(calls)), workers or cpu_count()
    while left:
        try:
            for outcome in _in_pool(dict(left), workers):
                del left[outcome[0]]
                yield outcome
        except TerminatedWorkerError:
            # The pool does not say whose worker died, so each job that had begun is tried alone.
            for place in list(left)[:workers]:
                try:
                    yield from _in_pool({place: left.pop(place)}, workers)
                except TerminatedWorkerError:
                    yield place, None, _DIED


def on_cluster(calls: Sequence[Call], scheduler: str) -> Iterator[Outcome]:
    """Dask itself gives the jobs of a lost worker to another."""
    require_extra("distributed", "cluster")
    from distributed import Client, KilledWorker, as_completed

    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    with client:
        places = {
            client.submit(_attempt, place, call, __version__, pure=False): place
            for place, call in enumerate(calls)
        }
        for future in as_completed(places, loop=client.loop):
            place = places.pop(future)  # with its last reference goes the worker's copy
            try:
                yield future.result()
            except KilledWorker:
                yield place, None, _DIED
