"""Drawing for a Hopfield memory: the state, without a toolkit, and a Tk window on it."""

from poise.board.state import Board

__all__ = ["Board"]
