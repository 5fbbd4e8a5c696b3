"""Avalanches beside neurocomplexity, and envelopes beside crosci, on real and made data.

The public recordings are included where POISE_DATA names their folder.
"""

from harness import seconds, table

import contextlib
import io
import os
import warnings
from pathlib import Path

import numpy as np
from crosci.biomarkers import compute_band_biomarkers
from neurocomplexity.analysis.branching import wilting_mr
from neurocomplexity.analysis.criticality import criticality
from neurocomplexity.io import from_dict

import poise
from poise import analysis
from poise.readers import read_recording

CORTEX, EEG = "recordings/C57_CTX_G2CEPHYS1_DIV21_KN62_TC02_A.h5", "signals/eeglab_data.set"
LAGS = 50


def compared(name, ours, theirs):
    own, peer = seconds(ours, 5), seconds(theirs, 5)
    return name, f"{1000 * own:,.1f}", f"{1000 * peer:,.1f}", f"{peer / own:.1f}×"


def avalanches(name, spikes):
    """At 4 ms: τ and α from 1 on, γ and m. Only poise's have intervals."""
    trains = {unit: spikes.times[spikes.unit_index == unit] for unit in set(spikes.unit_index)}
    recording = from_dict(trains, spikes.stop + 0.004)

    def ours():
        counts = spikes.counts(0.004)
        found = analysis.avalanches(counts, 0)
        for values in (found.size, found.duration):
            analysis.fit_power_law(values, discrete=True, xmin=1)
        analysis.size_against_duration(found.size, found.duration)
        analysis.branching_ratio(counts, max_lag=LAGS)

    def theirs():
        criticality(recording, bin_size=4.0)
        wilting_mr(recording, bin_size=4.0, k_max=LAGS)

    return compared(name, ours, theirs)


def envelopes(name, signal):
    """From the raw samples to each channel's exponent at 8 to 13 Hz. Both use every core."""
    samples = np.array(signal.values, float)

    def theirs():
        with contextlib.redirect_stdout(io.StringIO()):
            compute_band_biomarkers(
                samples, int(signal.rate), [8, 13], biomarkers_to_compute=["DFA"]
            )

    return compared(name, lambda: analysis.envelope_dfa(signal, (8, 13)), theirs)


def rows():
    rng, folder = np.random.default_rng(0), os.environ.get("POISE_DATA")
    if folder:
        yield avalanches("Avalanches of a cortical culture", read_recording(Path(folder, CORTEX)))
        yield envelopes("Envelopes of an EEG, 32 channels", read_recording(Path(folder, EEG)))
    for count in (10**4, 3 * 10**6):
        made = poise.Spikes(rng.uniform(0, count / 250, count), rng.integers(60, size=count))
        yield avalanches(f"Avalanches of {count:,} random spikes", made)
    noise = poise.Signal(rng.standard_normal((32, 600_000)), 1000)
    yield envelopes("Envelopes of noise, 32 channels, 10 minutes at 1 kHz", noise)


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # the peers'
    table("Beside other packages", ["Job", "poise ms", "Peer ms", "Ratio"], rows())
