"""What only a continuous signal has."""

from typing import TYPE_CHECKING

from poise.analysis.measures.declaring import measure
from poise.analysis.signals import BANDS

if TYPE_CHECKING:
    from poise.analysis.assessment import Assessment


@measure("Events", needs="signal", compared=False)
def events(found: "Assessment") -> int | None:
    """Excursions of a channel beyond the threshold."""
    return found.signal.events.recorded.times.size if found.signal else None


def _declare_band(name: str, low: float, high: float) -> None:
    def compute(found: "Assessment") -> float | None:
        envelope = found.signal.envelopes.get(name) if found.signal else None
        return envelope.exponent if envelope else None

    compute.__name__ = f"dfa_{name}"
    compute.__doc__ = f"DFA of the envelope from {low:g} to {high:g} Hz: the median channel's."
    measure(f"DFA, {name}", needs="signal", brief=name == "alpha")(compute)


for _name, _band in BANDS.items():
    _declare_band(_name, *_band)
