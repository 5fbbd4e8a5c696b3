"""Gathering the channels of a run as its model advances."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from poise.core import turnover
from poise.core.errors import InputError
from poise.core.model import Arrays, Model
from poise.core.stepping import NarrowDrive
from poise.running.electrode import Electrode
from poise.running.recording import GLIMPSE, Record, Recording
from poise.stimuli import Stimulus

_DRIVE_BYTES = 2_000_000
_SNAPSHOT_ROW = np.dtype([("step", "i8"), ("post", "i4"), ("pre", "i4"), ("weight", "f8")])


class Recorder:
    """Advances a model and gathers its channels, for a run from step `start` to step `until`."""

    def __init__(self, model: Model[Any], record: Record, start: int, until: int) -> None:
        self.model, self.record, self.start, self.until = model, record, start, until
        self._pieces: dict[str, list[NDArray[Any]]] = {}
        self._samples: dict[str, list[Any]] = {}
        self.held_bytes = 0
        self.slow_channels: list[str] = []
        units = record.observe if isinstance(record.observe, tuple) else None
        self._electrode = units and Electrode(units, model.raster_widths["spikes"])

    def next_stop(self) -> int:
        """The first later step at which something is sampled, or a glimpse begins or ends."""
        step, intervals = self.model.step, (self.record.every, self.record.weights_every)
        stops = [step - step % interval + interval for interval in intervals if interval]
        stops += [self.start + GLIMPSE, self.until - GLIMPSE]
        stops += [step + self._electrode.most_steps] if self._electrode else []
        return min((stop for stop in stops if stop > step), default=self.until)

    def _drive(self, steps: int, stimulus: Stimulus) -> tuple[int, Any]:
        """As many of the steps as a small input covers, and that input."""
        model = self.model
        units = stimulus.reach if model.takes_narrow_drive else None
        steps = min(
            steps, 1 + _DRIVE_BYTES // (8 * (model.n_inputs if units is None else units.size + 1))
        )
        rows = stimulus.drive(model.step, steps, model.n_inputs, model.seed, units)
        return steps, rows if rows is None or units is None else NarrowDrive(rows, units)

    def advance(self, steps: int, stimulus: Stimulus | None) -> None:
        """Take these steps at most, up to `next_stop`. Zero steps record the state as it is."""
        step = self.model.step
        steps, drive = self._drive(steps, stimulus) if stimulus else (steps, None)
        wanted = {
            "": self.record.spikes,
            "early_": step < self.start + GLIMPSE,
            "late_": step >= self.until - GLIMPSE or not steps,
        }
        spikes = any([*wanted.values(), self._electrode])
        rows = self.model.advance(steps, drive, spikes=spikes, turnover=self.record.turnover)
        if stimulus is not None:
            rows |= stimulus.trials(step, steps, self.model.seed)
        if self._electrode:
            rows |= self._electrode.channels(rows["spikes"], step)
        for name in self.model.raster_widths.keys() & rows.keys():
            raster = rows.pop(name)
            rows |= {prefix + name: raster for prefix, keep in wanted.items() if keep}
        self._keep(rows)
        step += steps
        if self.record.every and step % self.record.every == 0:
            self._sample()
        if self.record.weights_every and step % self.record.weights_every == 0:
            self._snapshot()

    def lesion(self, units: Sequence[int]) -> None:
        model = self.model
        before = self.record.turnover and turnover.existing(model.matrices())
        model.lesion(units)
        if before:
            self._keep(turnover.between(before, turnover.existing(model.matrices()), model.step))

    def _keep(self, rows: Arrays) -> None:
        for name, array in rows.items():
            self._pieces.setdefault(name, []).append(array)
            self.held_bytes += array.nbytes

    def _sample(self) -> None:
        sampled = {name: copy.copy(value) for name, value in self.model.sample().items()}
        values: dict[str, Any] = {"sample_steps": self.model.step, **sampled}
        if self.record.per_unit:
            known = self.model.per_unit()
            own = {name: known[name].copy() for name in self.record.per_unit}
            self.held_bytes += sum(array.nbytes for array in own.values())
            values |= own
        if self.record.synapses:
            values["synapse_weights"] = self.model.synapse_weights(self.record.synapses)
        for name, value in values.items():
            self._samples.setdefault(name, []).append(value)

    def _snapshot(self) -> None:
        from scipy.sparse import coo_array

        self._keep({"snapshot_steps": np.array([self.model.step])})
        for name, matrix in self.model.matrices().items():
            links = coo_array(matrix)
            rows = np.empty(links.nnz, _SNAPSHOT_ROW)
            rows["step"], rows["weight"] = self.model.step, links.data
            rows["post"], rows["pre"] = links.coords
            self._keep({f"snapshot_{name}": rows})

    def declare_channels(self) -> None:
        """Give every channel of this run its type and shape, with no rows."""
        self._keep(self.model.advance(0, turnover=self.record.turnover))
        taken = {*self._pieces, *self.model.raster_widths, *dir(Recording)}
        taken |= {"start", "stop", "info", "folder", "channels", "sample_steps"}
        for name in {*self.model.sample(), *self.record.per_unit} & taken:
            raise InputError(f"A recording has its own {name!r}. Give that sample another name.")
        self._sample()
        self.slow_channels = list(self._samples)
        if self.record.weights_every:
            self._snapshot()
        self._keep({name: array[:0].copy() for name, array in self.take().items()})

    def take(self) -> Arrays:
        """Hand over, and forget, all that was gathered."""
        channels = {name: np.concatenate(pieces) for name, pieces in self._pieces.items()}
        channels |= {name: np.array(values) for name, values in self._samples.items()}
        self._pieces = {name: [array[:0].copy()] for name, array in channels.items()}
        self._samples, self.held_bytes = {}, 0
        return channels


def joined(pieces: Sequence[Arrays]) -> Arrays:
    """The channels of consecutive stretches of one run, end to end."""
    names = dict.fromkeys(name for piece in pieces for name in piece)
    return {name: np.concatenate([part[name] for part in pieces if name in part]) for name in names}
