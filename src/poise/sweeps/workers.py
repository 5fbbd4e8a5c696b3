"""Carrying out calls on this computer's cores or on a Dask cluster, whatever becomes of each."""

import contextlib
import functools
import hashlib
import io
import logging
import signal
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent import futures
from pathlib import Path
from typing import Any

import cloudpickle
from joblib import cpu_count
from joblib.externals.loky import BrokenProcessPool, get_reusable_executor

from poise._version import __version__
from poise.core.errors import InputError, require_extra
from poise.core.sources import is_library
from poise.core.threads import on_one_thread

Call = Callable[[], Any]
Outcome = tuple[str, Any, str | None]
"""The name of a call, and either its result or why there is none."""

_DIED = "Its worker process died, perhaps for lack of memory."
_UNSENDABLE = "A job holds something that cannot be sent to a worker."
_IDLE_SECONDS = 300
_MOST_BYTES_SENT_AHEAD = 500_000_000
_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def _attempt(name: str, call: Call | bytes, version: str = __version__) -> Outcome:
    from threadpoolctl import threadpool_limits

    if version != __version__:
        return name, None, f"Its worker has poise {__version__}, and the sweep has {version}."
    try:
        function = cloudpickle.loads(call) if isinstance(call, bytes) else call
        with on_one_thread(), threadpool_limits(1):  # sums in BLAS depend on the number of threads
            return name, function(), None
    except (Exception, SystemExit) as error:  # a user's code must not stop the other jobs
        return name, None, f"{type(error).__name__}: {error}"


def _cached(function: Any, options: dict[str, Any]) -> Any:
    return functools.lru_cache(**options)(function)


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        # A cached function would travel by its name, which a worker cannot find in a script.
        if isinstance(value, functools._lru_cache_wrapper) and not is_library(value.__module__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _packed(call: Call, modules: Iterable[str]) -> bytes | None:
    """A call with the user's `modules` as they are in this process, which their files need not be.

    None if it holds something that cannot leave this process.
    """
    own = [sys.modules[name] for name in {*modules} - cloudpickle.list_registry_pickle_by_value()]
    with contextlib.ExitStack() as registered, contextlib.suppress(Exception):
        for module in own:
            cloudpickle.register_pickle_by_value(module)
            registered.callback(cloudpickle.unregister_pickle_by_value, module)
        _Packer(packed := io.BytesIO()).dump(call)
        return packed.getvalue()
    return None


def _surroundings() -> str:
    """What a worker takes in when it starts. Workers are kept for as long as this is the same."""
    own = (module for name, module in list(sys.modules.items()) if not is_library(name))
    files = [Path(str(getattr(module, "__file__", ""))) for module in own]
    edited = sorted((str(file), file.stat().st_mtime_ns) for file in files if file.is_file())
    return hashlib.sha256(ascii((Path.cwd(), sys.path, edited)).encode()).hexdigest()


class _Pool:
    """Worker processes. Even one is a process, so that a job cannot take the sweep with it."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._executor: Any = None
        self._environment = dict.fromkeys(_THREAD_SETTINGS, "1")
        self._environment["POISE_SURROUNDINGS"] = _surroundings()
        self.running: dict[Any, tuple[str, bytes]] = {}

    def submit(self, name: str, packed: bytes) -> Any:
        self._executor = get_reusable_executor(
            self._workers,
            timeout=_IDLE_SECONDS,
            env=self._environment,
            initializer=signal.signal,  # Ctrl-C is for this process, which then stops the workers
            initargs=(signal.SIGINT, signal.SIG_IGN),
        )
        try:
            future = self._executor.submit(_attempt, name, packed)
        except BrokenProcessPool:  # it broke just now, and will be replaced
            return self.submit(name, packed)
        self.running[future] = name, packed
        return future

    def collect(self) -> Iterator[Outcome]:
        """Wait for one outcome or more."""
        first = next(futures.as_completed(self.running))
        if not _died(first):
            del self.running[first]
            yield first.result()
            return
        # The pool does not say whose worker died, so each unfinished job is tried alone.
        futures.wait(self.running)
        for future in list(self.running):
            if _died(future):
                future = self.submit(*self.running.pop(future))
            outcome = (self.running[future][0], None, _DIED) if _died(future) else future.result()
            del self.running[future]
            yield outcome

    def close(self) -> None:
        if self.running and self._executor:
            self._executor.shutdown(kill_workers=True)


def _died(future: Any) -> bool:
    return isinstance(future.exception(), BrokenProcessPool)


def locally(
    calls: Iterable[tuple[str, Call]], modules: Iterable[str], workers: int | None, here: set[str]
) -> Generator[Outcome, None, None]:
    """The calls named in `here`, and any that cannot be sent, are made in this process."""
    workers, warned = workers or cpu_count(), False
    with contextlib.closing(_Pool(workers)) as pool:
        for name, call in calls:
            if name not in here and (packed := _packed(call, modules)):
                pool.submit(name, packed)
            else:
                if not warned:
                    logging.getLogger("poise").warning(f"{_UNSENDABLE} It runs in this process.")
                warned = True
                yield _attempt(name, call)
            if len(pool.running) >= 2 * workers:
                yield from pool.collect()
        while pool.running:
            yield from pool.collect()


def on_cluster(
    calls: Iterable[tuple[str, Call]], modules: Iterable[str], scheduler: str
) -> Generator[Outcome, None, None]:
    """Dask itself gives the jobs of a lost worker to another."""
    require_extra("distributed", "cluster")
    from distributed import Client, KilledWorker, as_completed

    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    finished, n_bytes = as_completed(loop=client.loop), 0
    sent: dict[Any, tuple[str, int]] = {}

    def next_outcome() -> Outcome:
        nonlocal n_bytes
        future = next(finished)
        name, size = sent.pop(future)  # with its last reference goes the worker's copy
        n_bytes -= size
        try:
            outcome: Outcome = future.result()
        except KilledWorker:
            return name, None, _DIED
        return outcome

    with client:
        try:
            for name, call in calls:
                if (packed := _packed(call, modules)) is None:
                    yield name, None, _UNSENDABLE
                    continue
                future = client.submit(_attempt, name, packed, __version__, pure=False)
                finished.add(future)
                sent[future], n_bytes = (name, len(packed)), n_bytes + len(packed)
                while n_bytes > _MOST_BYTES_SENT_AHEAD:
                    yield next_outcome()
            while sent:
                yield next_outcome()
        except Exception as error:
            is_lost = isinstance(error, futures.CancelledError | OSError)
            if client.status == "running" and not is_lost:
                raise
            raise ConnectionError(
                f"The Dask scheduler at {scheduler} was lost. The finished jobs are stored: start "
                "it again, and repeat the command."
            ) from None
