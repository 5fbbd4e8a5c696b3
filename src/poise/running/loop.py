"""Running a model: `stream` is the one loop, and `run` and `resume` consume it."""

import contextlib
import dataclasses
import functools
import shlex
import signal
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from poise.core import models
from poise.core.errors import InputError, require_memory
from poise.core.files import StrPath
from poise.core.model import Arrays, Model
from poise.core.parameters import whole_number
from poise.core.progress import Progress, following
from poise.running import folders
from poise.running.phases import MAX_STEP, Input, Phase, checked_phases
from poise.running.recorder import Recorder, joined
from poise.running.recording import Record, Recording
from poise.running.restoring import describe_code, require_keywords, restore_model
from poise.stimuli import Stimulus

CHUNK_SECONDS = 0.1
COMMIT_SECONDS = 3.0
_HELD_BYTES = 16_000_000
_MOST_STEPS = 100_000


@contextlib.contextmanager
def _ctrl_c_deferred() -> Iterator[list[int]]:
    """Hold Ctrl-C until the block ends, so that state, step count and records stay together.

    The list fills when it is pressed. A second press is not held.
    """
    pressed: list[int] = []
    previous = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(previous):
        yield pressed
        return

    def note(number: int, _frame: Any) -> None:
        if pressed:
            raise KeyboardInterrupt
        pressed.append(number)

    signal.signal(signal.SIGINT, note)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, previous)
    if pressed:
        previous(signal.SIGINT, None)


class _Run:
    """A model on its way through checked phases that begin at step `start`."""

    def __init__(
        self, model: Model[Any], phases: list[Phase], record: Any, start: int | None = None
    ) -> None:
        if isinstance(record, Mapping | None):
            record = Record(**(record or {}))
        if not isinstance(record, Record):
            raise InputError(
                f"record = {record!r:.60} is not allowed. "
                "Give: a poise.Record, such as Record(spikes=True, weights_every=100_000)."
            )
        self.model, self.phases = model, phases
        self.start = model.step if start is None else start
        self.until = self.start + sum(phase.steps for phase in phases)
        self._follows_length = record.follows_length
        record = record.for_length(self.until - self.start).for_model(model)
        self.recorder = Recorder(model, record, self.start, self.until)
        self.id, self.start_params = uuid.uuid4().hex, model.params.model_dump(mode="json")
        self.recorder.declare_channels()  # this also compiles, while Ctrl-C still acts at once
        self._home, self._revision = models.home(type(model)), models.revision(type(model))
        if not models.is_built_in(type(model)):
            model.state()  # one that cannot be saved says so before any work
        self._pace = 16

    def info(self, **more: Any) -> dict[str, Any]:
        model = self.model
        return {
            "run_id": self.id,
            "kind": model.kind,
            "class": self._home,
            "revision": self._revision,
            "seed": model.seed,
            "params": model.params.model_dump(mode="json"),
            "start_params": self.start_params,
            "user_code": describe_code(model),
            "pools": list(model.pools.items()),
            "start": self.start,
            "stop": model.step,
            "until": self.until,
            "record": self.recorder.record.model_dump(mode="json"),
            "thinned": self.recorder.slow_channels if self._follows_length else [],
            "raster_widths": model.raster_widths,
            "matrix_shapes": model.matrix_shapes,
            **more,
        }

    def _advance(self, stimulus: Stimulus | None, stop: int) -> None:
        """One call of the kernel, sized by the last one to take about CHUNK_SECONDS at most."""
        first, began = self.model.step, time.perf_counter()
        last = min(stop, self.recorder.next_stop(), first + self._pace)
        self.recorder.advance(last - first, stimulus)
        steps = self.model.step - first
        affordable = int(steps * CHUNK_SECONDS / (time.perf_counter() - began)) + 1
        self._pace = min(affordable, 4 * self._pace, _MOST_STEPS)

    def chunks(self, stop: int, size: int | None = None) -> Iterator[None]:
        """Advance to `stop`, pausing after every `size` steps, or else several times a second."""
        model, end = self.model, self.start
        for phase in self.phases:
            begin, end = end, end + phase.steps
            if not begin <= model.step <= end:
                continue
            if model.step == begin and phase.changes:
                model.change(**phase.changes)
            if model.step == begin and phase.lesion:
                self.recorder.lesion(phase.lesion)
            stimulus = phase.own_stimulus and phase.own_stimulus.shown_to(model)
            while model.step < min(end, stop):
                pause = min(end, stop, model.step + (size or MAX_STEP))
                deadline = time.perf_counter() + CHUNK_SECONDS
                with model.held(), _ctrl_c_deferred() as pressed:
                    while model.step < pause and not pressed:
                        self._advance(stimulus, pause)
                        full = self.recorder.held_bytes > _HELD_BYTES
                        if not size and (full or time.perf_counter() > deadline):
                            break
                yield


@contextlib.contextmanager
def _begun(
    model: Model[Any], steps: int | Sequence[Phase], stimulus: Input, record: Any
) -> Iterator[_Run]:
    phases = checked_phases(model, steps, stimulus)
    with model.held():
        started = _Run(model, phases, record)
        started.recorder.advance(0, None)
        yield started


def stream(
    model: Model[Any],
    steps: int | Sequence[Phase],
    *,
    stimulus: Input = None,
    record: Record | Mapping[str, Any] | None = None,
    chunk: int | None = None,
) -> Iterator[Recording]:
    """Advance a model, and yield the recording in pieces of `chunk` steps or about 0.1 s.

    >>> for piece in poise.stream(net, 100_000):
    ...     print(piece.stop, piece.activity.mean())

    A piece ends with its phase. Between pieces you may look at the model, change it, or stop.
    """
    size = None if chunk is None else whole_number("chunk", chunk, least=1)

    def pieces(started: _Run) -> Iterator[Recording]:
        first = model.step
        for _ in started.chunks(started.until, size):
            channels = started.recorder.take()
            yield Recording.in_memory(started.info(start=first), channels)
            first = model.step

    with _begun(model, steps, stimulus, record) as started:
        return pieces(started)


def _require_room_for_records(started: _Run) -> None:
    model, record, steps = started.model, started.recorder.record, started.until - started.start
    rows = model.advance(0, spikes=record.spikes).values()
    n_bytes = steps * sum(row.itemsize * (row.shape[1:] or (1,))[0] for row in rows)
    sampled = 8 + len(record.synapses or ()) + len(record.per_unit) * model.n_units
    n_bytes += steps // (record.every or MAX_STEP) * 8 * sampled
    if record.weights_every:
        links = sum(int((matrix != 0).sum()) for matrix in model.matrices().values())
        n_bytes += steps // record.weights_every * 24 * links
    require_memory(
        2 * n_bytes,
        f"A recording of steps = {steps:,}",
        "Write it to a folder with to=, record less, or use poise.stream.",
    )


def _run_in_memory(started: _Run, progress: Progress) -> Recording:
    _require_room_for_records(started)
    pieces: list[Arrays] = []
    with following(progress, "steps", started.until, started.model.step) as reached:
        for _ in started.chunks(started.until):
            pieces.append(started.recorder.take())
            reached(started.model.step)
    channels = joined([*pieces, started.recorder.take()])
    info = started.info(phases=[phase.spec() for phase in started.phases])
    state, code = started.model.stored_state(), started.model.user_code()
    restore = functools.partial(restore_model, info, state, type(started.model), code)
    return Recording.in_memory(info, channels, restore)


def _run_to_folder(
    started: _Run, stop: int, writer: folders.Writer, progress: Progress, fresh: bool
) -> Recording:
    model, recorder = started.model, started.recorder
    saved = model.step

    def commit(phases: Any = None) -> float:
        """Returns when the next is due: late enough that saving stays a small share of the time."""
        nonlocal saved
        began = time.monotonic()
        writer.commit(started.info(part_start=saved), recorder.take(), model.stored_state(), phases)
        saved, now = model.step, time.monotonic()
        return now + max(COMMIT_SECONDS, 20 * (now - began))

    due = commit([phase.spec() for phase in started.phases] if fresh else None)
    try:
        with following(progress, "steps", stop, saved) as reached, _ctrl_c_deferred() as pressed:
            for _ in started.chunks(stop):
                reached(model.step)
                if pressed:
                    break
                if time.monotonic() > due or recorder.held_bytes > _HELD_BYTES:
                    due = commit()
            commit()
    except (KeyboardInterrupt, OSError) as error:
        command = shlex.join(["poise", "resume", str(writer.folder)])
        error.add_note(f"The run is safe up to step {saved:,}. Go on with: {command}")
        raise
    return folders.read_folder(writer.folder)


def run(
    model: Model[Any],
    steps: int | Sequence[Phase],
    *,
    stimulus: Input = None,
    record: Record | Mapping[str, Any] | None = None,
    to: StrPath | None = None,
    overwrite: bool = False,
    progress: Progress = None,
) -> Recording:
    """Advance a model by a number of steps, or through a list of phases, and record it.

    >>> poise.run(poise.Sorn(seed=1), 100_000).activity

    With `to`, the recording goes to that folder as the run goes on, memory stays flat, and a run
    that was stopped can be resumed. `progress` is True for a bar, or a function that is called
    with the step several times a second.
    """
    with _begun(model, steps, stimulus, record) as started:
        if to is None:
            return _run_in_memory(started, progress)
        with folders.writing(to) as writer:
            writer.clear(overwrite)
            return _run_to_folder(started, started.until, writer, progress, fresh=True)


def resume(
    folder: StrPath,
    until: int | None = None,
    *,
    progress: Progress = None,
    insist: bool = False,
    functions: Sequence[Callable[..., Any]] = (),
    **user_code: Any,
) -> Recording:
    """Continue a run to its planned length, or to step `until`, exactly as if it had never stopped.

    Beyond the planned length, the last phase goes on. A run with its own `rules` or `activation`
    needs them again, and so the `functions` of its stimuli. `insist` accepts functions that seem to
    differ from those that it had. The result is the recording of the whole run.
    """
    if not folders.is_run(folder):
        return folders.load(folder)  # for its error, before a lock is left in a stranger's folder
    with folders.writing(folder) as writer:
        past = folders.read_folder(folder)
        require_keywords(models.stored_class(past.info), user_code)
        planned = past.info["until"]
        stop = planned if until is None else whole_number("until", until, past.stop, MAX_STEP)
        if stop == past.stop:
            return past
        model = past.model(insist=insist, **user_code)
        *earlier, last = map(Phase.from_spec, past.info["phases"])
        last_begins = past.start + sum(phase.steps for phase in earlier)
        phases = [*earlier, dataclasses.replace(last, steps=max(stop, planned) - last_begins)]
        functions = [functions] if callable(functions) else functions
        for place, phase in enumerate(phases):
            given = phase.own_stimulus and phase.own_stimulus.with_functions(functions, insist)
            phases[place] = dataclasses.replace(phase, stimulus=given)
        phases = checked_phases(model, phases, start=past.start)
        record = dict(past.info["record"])
        if past.info.get("thinned"):
            del record["every"]
        started = _Run(model, phases, record, past.start)
        started.id, started.start_params = past.info["run_id"], past.info["start_params"]
        return _run_to_folder(started, stop, writer, progress, fresh=False)
