"""A SORN learns two words. A cue then replays one, and a stimulus quenches its variability."""

import numpy as np
from matplotlib import pyplot

import poise
from poise import Record, stimuli

net = poise.Sorn(seed=1, noise_variance=0)
words = stimuli.Trials(["ABCD", "EFG"], probabilities=[2, 1], gap=(10, 20), overlap=False)
poise.run(net, 50_000, stimulus=words)
net.change(stdp=False, structural_plasticity=False, istdp=False)


def around_onsets(stimulus, lags):
    """The spikes of (trials, lags, units), and each trial's label."""
    recording = poise.run(net.copy(), 20_000, stimulus=stimulus, record=Record(spikes=True))
    rows = recording.trial_onsets[1:-1, None] - recording.start + lags
    return recording.raster()[rows], recording.trial_labels[1:-1]


lags, (figure, (left, right)) = np.arange(-6, 10), pyplot.subplots(1, 2, layout="constrained")
cued = around_onsets(stimuli.Trials(["A"], gap=(20, 30), onset=net.step), lags)[0]
for letter in "ABCDE":
    rate = cued[:, :, net.pools[letter]].mean(axis=(0, 2))
    left.plot(lags, rate, label=letter)
    print(f"After A alone, {letter} peaks at step {lags[rate.argmax()]}, at {rate.max():.0%}")
left.set(xlabel="Steps after the cue A", ylabel="Share of a letter's units that fire")
left.legend()

# Units that no letter drives, counted in windows of three steps from each lag on.
spikes, labels = around_onsets(words.replace(onset=net.step), lags)
free = np.setdiff1d(range(net.n_exc), np.concatenate(list(net.pools.values())))
spikes = spikes[labels == "ABCD"][:, :, free].astype(int)
counts = spikes[:, :-2] + spikes[:, 1:-1] + spikes[:, 2:]
fano = counts.var(axis=0).sum(axis=1) / counts.mean(axis=0).sum(axis=1)
print(f"Fano factor: {fano[:4].mean():.2f} before the word, {fano[7:11].mean():.2f} after onset")
right.plot(lags[:-2], fano)
right.set(xlabel="Steps after the onset of ABCD", ylabel="Fano factor")
figure.savefig("replay.png")
