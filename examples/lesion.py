"""A SORN on a sheet, with synapses between neighbours alone, recovers from a round lesion."""

import numpy as np
from matplotlib import pyplot
from scipy.spatial import distance_matrix

import poise
from poise import Phase, Record

places = np.random.default_rng(1).random((200, 2))
near = distance_matrix(places, places) < 0.25
from_centre = np.hypot(*(places - 0.5).T)
doomed = np.flatnonzero(from_centre < 0.25)
rim = np.flatnonzero((from_centre >= 0.25) & (from_centre < 0.4))

net = poise.Sorn(seed=1, allowed_ee=near)
poise.run(net, 200_000)
phases = [Phase(5000), Phase(100_000, lesion=doomed)]
recording = poise.run(net, phases, record=Record(spikes=True, weights_every=5000))

spikes, steps = recording.raster(), recording.snapshot_steps
inputs = np.array([(recording.weights("ee", step) > 0).sum(axis=1)[rim].mean() for step in steps])
first = recording.weights("ee", steps[1]) > 0
cut = first[rim][:, doomed].sum() / rim.size
print(f"{doomed.size} units were lesioned, and fired {spikes[5000:, doomed].sum()} times since")
print(f"Synapses outside the neighbourhoods: {np.count_nonzero(net.w_ee[~near])}")
print(f"Inputs at the rim: {inputs[1]:.1f}, then {inputs[1] - cut:.1f}, at last {inputs[-1]:.1f}")
print(
    f"Their rate: {spikes[:5000, rim].mean():.3f} before, {spikes[-5000:, rim].mean():.3f} at last"
)

figure, (left, right) = pyplot.subplots(1, 2, figsize=(9, 4), layout="constrained")
for post, pre in np.argwhere(net.w_ee > 0.1):
    left.plot(*places[[pre, post]].T, color="grey", linewidth=0.5)
left.scatter(*places.T, s=12, c=np.where(from_centre < 0.25, "red", "black"))
left.set(title="Strong synapses at the end; lesioned units in red", aspect=1)
right.plot(np.insert(steps, 2, steps[1]) - steps[1], np.insert(inputs, 2, inputs[1] - cut))
right.set(xlabel="Steps after the lesion", ylabel="EE inputs of a unit at the rim")
figure.savefig("lesion.png")
