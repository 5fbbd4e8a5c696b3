"""What to record of a run, and the result."""

import functools
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pydantic
from numpy.typing import NDArray

from poise.core import turnover
from poise.core.errors import InputError, unknown_name
from poise.core.model import Arrays, Model, Synapse
from poise.core.parameters import Parameters, parameter
from poise.core.showing import Plottable
from poise.running.electrode import chosen_units

if TYPE_CHECKING:
    import pandas as pd
    from scipy.sparse import csr_array

    from poise.data import Counts, Spikes

Read = Callable[..., NDArray[Any]]
"""Gives a channel by its name; it may also be asked for a narrower type than the stored one."""

GLIMPSE = 400
"""Steps of raster that every recording keeps from the start and from the end of its run."""

_SHORT_RUNS = {500: 1, 5000: 10, 10_000: 50}
"""Each interval divides the next, so a run that is made longer has every sample that it needs."""
_COUNTED = ("activity", "activity_inh", "batch_activity")
_NOT_SAMPLED = (
    "activity",
    "sample_steps",
    "spikes",
    "snapshot_",
    "observed_",
    "trial_",
    "turnover_",
)


class Record(Parameters):
    """What to keep besides the activity, which is kept at every step."""

    spikes: bool = parameter(False, "Keep the spike raster of every step, one bit for each unit.")
    every: int | None = parameter(
        1000,
        "Interval between samples of slow quantities, such as mean weights and single synapses. "
        "None takes no samples. A run of under 10,000 steps takes 50 or more by default, and "
        "`poise run` scales it to any length.",
        unit="steps",
        ge=1,
    )
    synapses: tuple[tuple[str, int, int], ...] | None = parameter(
        None, "Synapses to follow, each as (matrix, post, pre). Default: a few of each matrix."
    )
    weights_every: int | None = parameter(
        None, "Interval between snapshots of all weights. Default: none.", unit="steps", ge=1
    )
    observe: int | tuple[int, ...] | None = parameter(
        None,
        "Keep the spikes of so many random units, or of those listed, as an electrode would.",
    )

    per_unit: tuple[str, ...] = parameter(
        (), "A list of quantities to sample for each unit, such as SORN's thresholds."
    )
    turnover: bool = parameter(False, "Keep the step of every birth and death of a synapse.")

    @property
    def follows_length(self) -> bool:
        return "every" not in self.model_fields_set

    def for_length(self, steps: int) -> "Record":
        """Unless `every` was given, a short run gets enough samples to plot."""
        finer = (every for below, every in _SHORT_RUNS.items() if 0 < steps < below)
        return self.replace(every=next(finer, self.every)) if self.follows_length else self

    @pydantic.field_validator("per_unit", mode="before")
    @classmethod
    def _may_be_one(cls, names: Any) -> Any:
        return (names,) if isinstance(names, str) else names

    @pydantic.field_validator("observe", mode="before")
    @classmethod
    def _is_no_switch(cls, observe: Any) -> Any:
        if isinstance(observe, bool):
            raise InputError(f"observe = {observe} is not allowed. Give: a number of units.")
        return observe

    def for_model(self, model: Model[Any]) -> "Record":
        """These settings with the synapses and the units chosen, and checked against the model."""
        synapses = model.typical_synapses() if self.synapses is None else self.synapses
        units = self.observe
        if units is not None:
            units = chosen_units(units, model.raster_widths["spikes"], model.seed)
        for name in {*self.per_unit} - model.per_unit().keys() if self.per_unit else ():
            raise unknown_name("quantity for each unit", name, model.per_unit() or ["none"])
        for name, post, pre in synapses:
            if name not in model.matrix_shapes:
                raise unknown_name("weight matrix", name, model.matrix_shapes)
            n_post, n_pre = model.matrix_shapes[name]
            if not (0 <= post < n_post and 0 <= pre < n_pre):
                raise InputError(
                    f"synapses has {(name, post, pre)}, which is outside the matrix. "
                    f"Give: post from 0 to {n_post - 1}, and pre from 0 to {n_pre - 1}."
                )
        return self.replace(synapses=synapses, observe=units)


def _from_memory(channels: Arrays, name: str, dtype: Any = None) -> NDArray[Any]:
    return channels[name]


class Recording(Plottable):
    """A stretch of a run. Each channel is an attribute, such as `activity`; see `channels`.

    Row k of a fast channel is the state after step `start + k`. Slow channels have a row for each
    of `sample_steps`. A recording on disk reads a channel when it is first used.
    """

    def __init__(
        self,
        info: Mapping[str, Any],
        channels: Iterable[str],
        read: Read,
        model: Callable[..., Model[Any]] | None = None,
        folder: Path | None = None,
    ) -> None:
        self.info = dict(info)
        """Kind, parameters, seed, phases and provenance, as a run folder stores them."""
        self.channels = tuple(sorted(channels))
        self.folder = folder
        self.start: int = info["start"]
        self.stop: int = info["stop"]
        self._read, self._model = read, model
        self._counts: dict[str, Counts] = {}

    @classmethod
    def in_memory(
        cls,
        info: Mapping[str, Any],
        channels: Arrays,
        model: Callable[..., Model[Any]] | None = None,
    ) -> "Recording":
        return cls(info, channels, functools.partial(_from_memory, channels), model)

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name not in self.__dict__.get("channels", ()):
            known = ", ".join(self.__dict__.get("channels", ()))
            raise AttributeError(
                f"{name!r} was not recorded. This recording has: {known}. "
                "For rasters or snapshots, run with record=poise.Record(...)."
            )
        array = self.as_stored(name)
        if name in _COUNTED and array.dtype.kind == "i":
            array = array.astype(np.int64)  # in 32 bits, a user's sum of squares would overflow
        setattr(self, name, array)
        return array

    def as_stored(self, name: str) -> NDArray[Any]:
        """A channel with the numbers' types of a run folder. It is read anew each time."""
        array = self._read(name)
        if name.startswith("late_"):  # a run that was made longer also holds its earlier ends
            array = array[-GLIMPSE:] if self.finished else array[:0]
        if name in self.info.get("thinned", ()):  # and the finer samples of a short run
            array = array[self._read("sample_steps") % self.info["record"]["every"] == 0]
        return np.strings.decode(array, "utf-8") if array.dtype.kind == "S" else array

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.channels]

    def __repr__(self) -> str:
        return (
            f"<Recording of {self.info['kind']}, steps {self.start:,} to {self.stop:,}: "
            f"{', '.join(self.channels)}>"
        )

    @property
    def steps(self) -> int:
        return self.stop - self.start

    @property
    def seed(self) -> int:
        return int(self.info["seed"])

    @property
    def finished(self) -> bool:
        """Whether the run has reached its planned length."""
        return bool(self.stop >= self.info["until"])

    @property
    def params(self) -> dict[str, Any]:
        """The model's parameters at step `stop`."""
        return dict(self.info["params"])

    @property
    def synapses(self) -> list[Synapse]:
        """The (matrix, post, pre) of each column of `synapse_weights`."""
        return [tuple(synapse) for synapse in self.info["record"]["synapses"]]

    def model(self, **user_code: Any) -> Model[Any]:
        """A new model as it stood at step `stop`. Pass again any `rules` or `activation` it had.

        With `insist=True`, functions that seem to differ from those are accepted.
        """
        if self._model is None:
            raise InputError("A piece of a stream keeps no state. Use the model that you streamed.")
        return self._model(**user_code)

    def counts(self, channel: str = "activity") -> "Counts":
        """The activity, or `"activity_inh"`, as a data object on a clock of steps."""
        from poise.core.passes import whole_type
        from poise.data import Counts

        if channel not in (known := [name for name in self.channels if name in _COUNTED[:2]]):
            raise unknown_name("channel", channel, known)
        if channel not in self._counts:
            dtype = whole_type(max(self.info["raster_widths"].values()), self.steps)
            self._counts[channel] = Counts(self._read(channel, dtype), start=self.start)
        return self._counts[channel]

    def observed(self, step: float = 0.004) -> "Spikes":
        """The spikes of the units of `Record(observe=...)`, if each step lasts so many seconds."""
        from poise.core.arrays import number
        from poise.data import Spikes

        if not (units := self.info["record"].get("observe")):
            raise InputError(
                "This run had no electrode. Run it with record=poise.Record(observe=60), or with "
                "--observe 60."
            )
        step, names = number("step", step), np.array(units)
        spikes = Spikes.indexed(
            self.observed_steps * step, names, names.searchsorted(self.observed_units)
        )
        return spikes.observed_in(np.array([[self.start, max(self.stop, self.start + 1)]]) * step)

    def raster(
        self, name: str = "spikes", rows: slice = slice(None), *, units: int | None = None
    ) -> NDArray[np.bool_]:
        """Some rows of a packed raster, such as "spikes" or "late_spikes", as (steps, units).

        With `units`, it has only the first so many.
        """
        packed = getattr(self, name)[rows]
        width = self.info["raster_widths"][name.removeprefix("early_").removeprefix("late_")]
        return np.unpackbits(packed, 1, min(width, units or width), "little").view(np.bool_)

    def to_dataframe(self, slow: bool = False) -> "pd.DataFrame":
        """The activity at each step; or with `slow`, each slow quantity at each sample."""
        import pandas as pd

        fast = [name for name in self.channels if name.startswith("activity")]
        if not slow:
            steps = pd.RangeIndex(self.start, self.stop, name="step")
            return pd.DataFrame({name: getattr(self, name) for name in fast}, steps)
        others = {
            name: getattr(self, name) for name in self.channels if not name.startswith(_NOT_SAMPLED)
        }
        sampled = {
            name: own for name, own in others.items() if own.shape == self.sample_steps.shape
        }
        return pd.DataFrame(sampled, pd.Index(self.sample_steps, name="step"))

    def lifetimes(self, matrix: str) -> NDArray[Any]:
        """Of each synapse born in a run with `Record(turnover=True)`, in order of birth.

        The fields are post, pre, born, lifetime and died. One that has not died has its age.
        """
        if matrix not in self.info["matrix_shapes"]:
            raise unknown_name("weight matrix", matrix, self.info["matrix_shapes"])
        if f"turnover_{matrix}" not in self.channels:
            raise InputError("Births were not kept. Run with record=poise.Record(turnover=True).")
        return turnover.lifetimes(getattr(self, f"turnover_{matrix}"), self.stop)

    def weights(self, matrix: str, step: int | None = None) -> "csr_array":
        """A snapshot, by default the last, as a SciPy sparse array [post, pre]."""
        from scipy.sparse import csr_array

        shapes, steps = self.info["matrix_shapes"], self.snapshot_steps
        if matrix not in shapes:
            raise unknown_name("weight matrix", matrix, shapes)
        if not steps.size or (step is not None and step not in steps):
            raise InputError(f"step = {step} has no snapshot. Give one of: {steps}.")
        rows = getattr(self, f"snapshot_{matrix}")
        rows = rows[rows["step"] == (steps[-1] if step is None else step)]
        return csr_array((rows["weight"], (rows["post"], rows["pre"])), tuple(shapes[matrix]))
