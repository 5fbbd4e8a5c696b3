"""What the name of a column or variable says about its content."""

import itertools
import re
from collections.abc import Iterable
from typing import Literal

Role = Literal[
    "time",
    "step",
    "counts",
    "spikes",
    "unit",
    "well",
    "trial",
    "recording",
    "rate",
    "amplitude",
    "signal",
]

_SPELLINGS = {
    "s": "s sec secs second seconds",
    "ms": "ms msec msecs millis millisecond milliseconds",
    "us": "us µs μs usec µsec μsec microsecond microseconds",
    "ns": "ns nsec nanosecond nanoseconds",
    "min": "min mins minute minutes",
    "h": "hr hrs hour hours",
    "samples": "sample samples frame frames tick ticks index indices idx",
}
TIME_UNITS = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}
_FILLERS = "in of per number num no nr id ids label name all"
_TALLY = (
    "count counts n number num frequency freq occurrences weight weights probability p pdf share"
)
_SPIKE = "spike spikes spk event events peak train trains spiketrain spiketrains"
_RATES = ("rate sample", "rate sampling", "frequency sampling", "freq sampling", "frame rate")
_TRIALS = re.compile(r"(n|by)?(trial|sweep|repeat|repetition)s?")
_QUALIFIERS = {"shank", "probe", "population", "pop", "area", "region", "port", "array"}
_NOT_OF_THE_BRAIN = re.compile(
    r"(?i)(?<![a-z])([vhlr]?eog|emg|e[ck]g|[lr]oc|s[ap]o2|pleth|photic|marker|event|trig\w*|status|"
    r"stim|resp\w*|airflow|flow|thor\w*|abd\w*|acc(el)?[xyz]?|gyro[xyz]?|temp|chin|snore|pulse|gsr|"
    r"eda|ppg)(?![a-z])"
)
# A name has a role if it has one of these words, and otherwise only fillers and units of time.
_SPELLED: dict[Role, str] = {
    "counts": "count counts spikecount spikecounts nspikes activity active raster binned "
    "population",
    "time": "time times timestamp timestamps stamp stamps spiketime spiketimes t ts st zeit temps",
    "step": "step steps bin bins timestep",
    "unit": "unit units neuron neurons cell cells channel channels chan ch electrode electrodes "
    "cluster clusters clu sender senders node nodes elec nid roi site "
    "gid unitid neuronid tetrode i kanal elektrode",
    "signal": "signal signals lfp eeg meg ecog trace traces dff fluorescence",
    "well": "well wells",
    "trial": "trial trials sweep sweeps epoch segment rep repeat repetition",
    "recording": "session recording file condition block run seed day div culture animal "
    "mouse subject plate dish chip slice treatment",
    "amplitude": "amplitude amplitudes amp amps voltage depth depths snr waveform "
    "waveforms mv uv isi isis",
    "rate": "fs sr srate sfreq framerate fps samplerate samplingrate sampling hz",
}
_WORDS = {meaning: set(known.split()) for meaning, known in _SPELLED.items()}


def words(name: str) -> list[str]:
    """The words of a name such as `spikeTimes_ms` or `data/Time (s)`, in lower case."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name)
    return re.findall(r"(?:[^\W\d_]|\ufffd)+|\d+", spaced.lower())


def _telling_words(name: str) -> set[str]:
    """Without its folders, its brackets and any fillers."""
    return set(words(re.sub(r"[(\[].*|^.*/", "", name))) - set(_FILLERS.split())


def role(name: str) -> Role | None:
    """What a column or variable of this name holds, if the name says."""
    said = _telling_words(name)
    measured = said & _WORDS["amplitude"] or re.search(r"[(\[][mµμun]?V[)\]]", name)
    if measured and not said & (_WORDS["time"] | _WORDS["counts"]):
        return "amplitude"
    if any(word.isdigit() for word in said):  # one of many, such as unit_12
        return None
    if " ".join(sorted(said - {"hz"})) in _RATES:
        return "rate"
    core = said - {*TIME_UNITS, *_SPIKE.split(), "n", "total", "start", "centre", "center"}
    if core & _WORDS["time"] and core <= _WORDS["time"] | _WORDS["step"]:
        return "step" if core & _WORDS["step"] else "time"
    if core & _WORDS["counts"]:
        return "counts"
    for meaning, known in _WORDS.items():
        if core and core <= known:
            return meaning
    if core:
        return "time" if said & {"time", "times", "timestamp", "timestamps"} else None
    if said & set(_SPIKE.split()):
        tallied = {"n", "total", "number", "num"} & set(words(name))
        return "counts" if tallied else "time" if time_unit(name) else "spikes"
    return "time" if said & set(TIME_UNITS) - {"index", "indices", "idx"} else None


def is_plainly_time(name: str) -> bool:
    """Whether it says time, and of nothing but spikes: not `stim_times`, nor a channel called S."""
    said = _telling_words(name) - TIME_UNITS.keys()
    own = {*_WORDS["time"], *_SPIKE.split(), "bin"} - {"event", "events"}
    return role(name) == "time" and bool(said) and said <= own


def qualifies_units(name: str) -> bool:
    """Whether units of one number may differ by it."""
    return bool(_QUALIFIERS & set(words(name))) and role(name) != "unit"


def says_trials(name: str) -> bool:
    """Whether it speaks of trials, as `spikesByTrial` does, and not of one, as `trial_3` does."""
    pairs = itertools.pairwise([*words(name), ""])
    return any(_TRIALS.fullmatch(word) and not after.isdigit() for word, after in pairs)


def counted_in(names: Iterable[str]) -> str | None:
    """The word for a trial or a recording that names count, as trial_1 and trial_2 do."""
    pairs = {pair for name in names for pair in itertools.pairwise(words(name))}
    counted = [w for w, number in pairs if number.isdigit() and role(w) in ("trial", "recording")]
    return min((word for word in counted if counted.count(word) > 1), default=None)


def is_not_of_the_brain(channel: str) -> bool:
    return bool(_NOT_OF_THE_BRAIN.search(channel))


def time_unit(name: str) -> str | None:
    """The unit of time that a name states: a key of `_SPELLINGS`, or the text that is none."""
    stated = {TIME_UNITS[word] for word in words(name) if word in TIME_UNITS}
    if len(stated) == 1 and not re.search(r"\d\s*[mµμun]?s\b", name):  # as in "time (0.1 ms)"
        return stated.pop()
    if re.search(r"[(\[]h[)\]]", name):
        return "h"
    bracket = re.search(r"[(\[](.+)[)\]]|(\ufffds)", name)
    return bracket[0] if bracket else "/".join(sorted(stated)) or None


def is_noise(label: object) -> bool:
    """Whether a sorter's or a curator's label says that a unit is none."""
    text = label.decode(errors="replace") if isinstance(label, bytes) else label
    return isinstance(text, str) and text.strip().lower() in ("noise", "artifact", "artefact")


def is_tally(name: str) -> bool:
    """Whether a column of this name may say how often something occurred."""
    said = set(words(name)) - {"of", "avalanches", "events", "observed"}
    return bool(said) and said <= set(_TALLY.split())
