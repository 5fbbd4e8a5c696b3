"""Continuous signals: their threshold events, their own correlation, and their bands' envelopes."""

from poise.analysis.signals.envelopes import BANDS, EnvelopeFluctuations, envelope_dfa
from poise.analysis.signals.state import SignalState

__all__ = ["BANDS", "EnvelopeFluctuations", "SignalState", "envelope_dfa"]
