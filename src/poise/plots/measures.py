"""The figures of the declared measures. Each is drawn only where its measure has a value."""

from matplotlib.axes import Axes

from poise.analysis import Assessment
from poise.plots import dynamics


def propagation(found: Assessment, ax: Axes) -> None:
    assert found.propagation
    dynamics.propagation(found.propagation, ax)


def multistep(found: Assessment, ax: Axes) -> None:
    dynamics.multistep(found.branching, ax)


def fluctuations(found: Assessment, ax: Axes) -> None:
    assert found.dfa
    dynamics.fluctuations(found.dfa, ax)


def spectrum(found: Assessment, ax: Axes) -> None:
    assert found.spectrum
    dynamics.spectrum(found.spectrum, ax)
