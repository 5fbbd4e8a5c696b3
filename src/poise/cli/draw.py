"""poise draw."""

from pathlib import Path

from poise.core.errors import MissingExtraError


def draw(file: Path | None = None, /, *, size: int = 8, rule: str = "mpf") -> None:
    """Draw patterns for a Hopfield memory in a window.

    Parameters
    ----------
    file
        A saved memory to open, which brings its own size and rule.
    size
        Cells on each side of the grid, from 2 to 256.
    rule
        hebb, storkey, projection, mpf, polynomial or exponential.
    """
    from poise.board.state import Board

    board = Board(size, rule.lower())
    if file:
        board.open(file)
    try:
        from poise.board.window import open_window
    except ImportError as error:
        raise MissingExtraError(
            f"The window needs Tk, which this Python lacks ({error}). Install it: on Debian or "
            "Ubuntu, apt install python3-tk; with Homebrew, brew install python-tk; on Windows, "
            "tick tcl/tk in Python's installer."
        ) from None
    open_window(board).root.mainloop()
