"""A SORN with a plasticity rule and an activation function of one's own, beside the plain one."""

import math

import poise
from poise.sorn import active, get_weight, set_weight


def depression(rate):
    """Each spike weakens the unit's outgoing synapses onto units that then stay silent."""

    def depress(net, step):
        for pre in active(net.exc.before):
            for post in range(net.exc.now.on.size):
                weight = get_weight(net.ee, post, pre)
                if weight > 0 and not net.exc.now.on[post]:
                    set_weight(net.ee, post, pre, weight - rate)

    return depress


def heavy_tailed(drive):
    """The chance of firing under Cauchy noise."""
    return 0.5 + math.atan(drive / 0.05) / math.pi


networks = {
    "plain": poise.Sorn(seed=1),
    "own rule": poise.Sorn(seed=1, rules=[depression(0.0001)]),
    "own activation": poise.Sorn(seed=1, activation=heavy_tailed),
}
for name, net in networks.items():
    activity = poise.run(net, 20_000).activity
    print(
        f"{name:<15} connected {net.connection_fraction:.1%}, SD of activity {activity.std():.1f}"
    )
