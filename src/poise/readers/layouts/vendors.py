"""Vendors' binary files, through the libraries that know them."""

import warnings
from pathlib import Path

from poise.core.errors import InputError, require_extra
from poise.data import Data, Signal
from poise.data.objects import of_mne, of_neo
from poise.readers.containers.arrays import decoding
from poise.readers.containers.source import Source
from poise.readers.layouts.declaring import layout

_NEO = (".nex", ".plx", ".nev", ".smr", ".nix", ".abf", ".rhd", ".rhs", ".ns2", ".ns3")
_MNE = (".edf", ".bdf", ".vhdr", ".set", ".fif", ".cnt", ".mff", ".ds", ".sqd", ".con", ".snirf")
_DATA_BESIDE = {".set": (".fdt",), ".vhdr": (".eeg", ".vmrk", ".dat")}
_BLACKROCK_NOISE = "#255"
_EXPORT = "Export its spikes as CSV, or as"
_NOT_READ = {
    ".mcd": f"MC_Rack's binary format. {_EXPORT} text from MC_DataTool.",
    ".msrd": f"Multi Channel Systems' binary format. {_EXPORT} HDF5 from the Data Manager.",
    ".spk": "Axion's binary format. Export a spike list as CSV.",
    ".brw": "3Brain's raw voltage. Detect spikes in BrainWave, and give the .bxr file.",
    ".nex5": f"NeuroExplorer's format 5. {_EXPORT} .nex.",
    ".pl2": f"Plexon's PL2. {_EXPORT} .plx or .nex.",
    ".kwik": f"Klusta's format. {_EXPORT} Klusters' .res and .clu.",
    ".pkl": "a Python pickle, which can run code. Load it yourself, and give the object to assess.",
    ".tif": "an image. Extract the cells' traces first, as with suite2p.",
}


def refuse_known_binary(source: Source) -> None:
    if source.suffix in _NOT_READ and b"\0" in source.head:
        raise InputError(f"It is {_NOT_READ[source.suffix]}")


@layout("Vendors' binary files", lambda source: source.suffix in _NEO, suffixes=_NEO)
def read_with_neo(source: Source) -> Data:
    """`.nex`, `.plx`, `.nev`, `.smr`, `.nix`, `.abf`, `.rhd`, `.rhs`, `.ns2` and `.ns3`: spike
    trains, or else analog signals. Needs the extra `neo`.
    """
    require_extra("neo", "neo")
    import neo

    with decoding():
        reader = neo.io.get_io(str(source.path))
        blocks = reader.read(lazy=reader.support_lazy)
        segments = [segment for block in blocks for segment in block.segments]
        for train in (train for segment in segments for train in segment.spiketrains):
            if str(train.name).endswith(_BLACKROCK_NOISE):
                train.annotations["quality"] = "noise"
        found = of_neo.of_segments(segments, prefer_signal=source.hints.kind == "signal")
    return found.noted(f"It was read by neo's {type(reader).__name__}.", *found.notes)


def _files(path: Path) -> list[Path]:
    """A header, and the files that hold its samples."""
    for header, others in _DATA_BESIDE.items():
        if path.suffix.lower() in (header, *others) and path.with_suffix(header).is_file():
            return [file for end in (header, *others) if (file := path.with_suffix(end)).is_file()]
    return []


def _is_for_mne(source: Source) -> bool:
    return source.suffix in _MNE or source.head.startswith(b"GDF ") or bool(_files(source.path))


@layout("EEG and MEG files", _is_for_mne, suffixes=_MNE, files=_files)
def read_with_mne(source: Source) -> Signal:
    """EDF, BDF, GDF, BrainVision, EEGLAB, FIF, CNT, MFF, CTF, KIT and SNIRF, as a signal without
    bad channels and bad segments. Needs the extra `signals`.
    """
    require_extra("mne", "signals")
    import mne

    path = (_files(source.path) or [source.path])[0]
    with decoding(), mne.use_log_level("error"), warnings.catch_warnings(action="ignore"):
        if path.name.lower().removesuffix(".gz").endswith("epo.fif"):
            content = mne.read_epochs(path)
        else:
            try:
                content = mne.io.read_raw(path)
            except TypeError:  # MNE's way to say that a .set holds trials
                content = mne.read_epochs_eeglab(path)
        signal = of_mne.converted(content)
    source.hints.agreeing_with(signal.rate)
    note = f"MNE read {signal.unit_names.size:,} channel(s) at {signal.rate:g} Hz."
    return signal.noted(note, *signal.notes)
