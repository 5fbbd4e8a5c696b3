"""The drawing grid and its memory, without a toolkit. A window or a web page is a view of it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from poise.core.errors import InputError, unknown_name
from poise.core.files import StrPath
from poise.core.guards import read_only
from poise.core.model import checked_seed
from poise.core.parameters import whole_number
from poise.hopfield import DIGITS, LETTERS, ORDERS, RULES, Hopfield, Outcome, glyphs
from poise.hopfield.coding import free_names
from poise.hopfield.cues import shift_in_words, shifted
from poise.hopfield.pictures import Picture, read_pictures
from poise.hopfield.rules import DEFAULT_RULE

Cells = NDArray[np.bool_]

LARGEST_SIDE = 256
SETS = {"digits": DIGITS, "letters": LETTERS}
_UNDO_DEPTH = 200
_MOST_FRAMES = 200


class UnsavedMemoriesError(InputError):
    """The step would drop memories that are in no file. Ask, then repeat it with discard=True."""


@dataclass(frozen=True, eq=False)
class Thumbnail:
    name: str
    cells: Cells
    stable: bool


@dataclass(frozen=True, eq=False)
class Playback:
    """A recall to show: the cue, the aligned cue if it moved, and the states that follow.

    A long recall is thinned to 200 frames. The move is no update, and may raise the energy.
    """

    frames: Cells
    energies: NDArray[np.float64]
    updates: NDArray[np.int64]
    """How many led to each frame."""
    outcome: Outcome
    message: str
    seed: int

    def descent(self, frame: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """The updates and energies up to a frame, from where the cue was moved to."""
        shown = slice(min(frame, np.count_nonzero(self.updates == 0) - 1), frame + 1)
        return self.updates[shown], self.energies[shown]


class _Scene(NamedTuple):
    cells: Cells
    memory: Hopfield
    origin: Cells | None = None
    """The memory that the cells were made from."""


def _grid_shape(size: int | tuple[int, int]) -> tuple[int, ...]:
    sides = size if isinstance(size, tuple) else (size, size)
    return tuple(whole_number("size", side, 2, LARGEST_SIDE) for side in sides)


class Board:
    """Every change can be undone, and `message` says what the last one did.

    Cells and memory are replaced and never changed, so a view can tell by identity what is new.
    """

    def __init__(
        self, size: int | tuple[int, int] = 8, rule: str = DEFAULT_RULE, *, seed: int | None = None
    ) -> None:
        shape = _grid_shape(size)
        self._scene = _Scene(read_only(np.zeros(shape, bool)), Hopfield(shape, rule))
        self._history: list[_Scene] = []
        self._generator = np.random.default_rng(checked_seed(seed))
        self._pen: tuple[int, int, bool] | None = None
        self._on_disk: set[bytes] = set()
        self._built_in: set[bytes] = set()
        self.order = "greedy"
        self.align = True
        self.playback: Playback | None = None
        """The recall that the grid shows, at `frame`. Any change ends it where it is."""
        self.frame = 0
        self.message = "Draw a pattern and learn it, or load the digits or letters."

    @property
    def cells(self) -> Cells:
        """True where there is ink."""
        return self._scene.cells

    @property
    def memory(self) -> Hopfield:
        """For looking, as at `memory.weights`. Change it only through the board."""
        return self._scene.memory

    @property
    def shape(self) -> tuple[int, int]:
        return self.cells.shape[0], self.cells.shape[1]

    @property
    def energy(self) -> float:
        return float(self.memory.energy(self.cells)) if len(self.memory) else 0.0

    @property
    def unsaved(self) -> list[str]:
        """The names of the memories that are neither in a file nor built in."""
        safe = self._on_disk | self._built_in
        pairs = zip(self.memory.names, self._patterns(), strict=True)
        return [name for name, cells in pairs if cells.tobytes() not in safe]

    def thumbnails(self) -> list[Thumbnail]:
        stable = self.memory.stable.tolist() if len(self.memory) else []
        return list(map(Thumbnail, self.memory.names, self._patterns(), stable))

    def _new_seed(self) -> int:
        return int(self._generator.integers(2**62))

    def _patterns(self) -> Cells:
        return self.memory.patterns > 0

    def _change(self, message: str, cells: Cells | None = None, **parts: Any) -> None:
        """A new scene, which keeps the parts that are not named."""
        self._history = [*self._history[1 - _UNDO_DEPTH :], self._scene]
        cells = self.cells if cells is None else read_only(cells.copy())
        self._scene = self._scene._replace(cells=cells, **parts)
        self._pen, self.playback, self.message = None, None, message

    def _change_memory(self, message: str, memory: Hopfield, **parts: Any) -> None:
        if lost := np.count_nonzero(~memory.stable):
            message += f" Unstable: {lost} of {len(memory)}."
        self._change(message, memory=memory, **parts)

    def undo(self) -> None:
        self.message = "Undone." if self._history else "Nothing to undo."
        self._scene = self._history.pop() if self._history else self._scene
        self._pen = self.playback = None

    def toggle(self, row: int, column: int, erase: bool = False) -> None:
        """Flip one cell, and begin a stroke. That draws wherever it begins, unless it erases."""
        row = whole_number("row", row, most=self.shape[0] - 1)
        column = whole_number("column", column, most=self.shape[1] - 1)
        cells = self.cells.copy()
        cells[row, column] = not (erase or cells[row, column])
        self._change("", cells)
        self._pen = row, column, not erase

    def drag(self, row: int, column: int) -> None:
        """Continue the stroke in a line to a cell, which may be off the grid."""
        if self._pen is None or self._pen[:2] == (row, column):
            return
        from_row, from_column, ink = self._pen
        length = max(abs(row - from_row), abs(column - from_column))
        line = np.rint(np.linspace((from_row, from_column), (row, column), length + 1)).astype(int)
        inside = line[((line >= 0) & (line < self.shape)).all(axis=1)]
        cells = self.cells.copy()
        cells[inside[:, 0], inside[:, 1]] = ink
        self._scene, self._pen = self._scene._replace(cells=read_only(cells)), (row, column, ink)

    def lift_pen(self) -> None:
        self._pen = None

    def clear(self) -> None:
        self._change("Cleared the grid. The memories stay.", np.zeros_like(self.cells), origin=None)

    def add_noise(self, share: float = 0.1) -> None:
        share = max(share, 1 / self.cells.size) if share > 0 else share
        cells = self.memory.add_noise(self.cells, share, seed=self._new_seed())
        self._change(f"Flipped {np.count_nonzero(cells != self.cells)} of the cells.", cells)

    def move(self, down: int, right: int) -> None:
        message = f"Moved {shift_in_words((down, right))}."
        self._change(message, shifted(self.cells, down, right, fill=False))

    def show(self, memory: int | str) -> None:
        """Put a memory on the grid."""
        place = self._index(memory)
        cells = self._patterns()[place]
        self._change(f"This is memory {self.memory.names[place]}.", cells, origin=cells)

    def import_image(self, path: StrPath) -> None:
        """Put a file's first picture on the grid, scaled to fit."""
        picture = read_pictures([path], self.shape)[0]
        self._change(f"Imported {picture.name}.", picture.ink(), origin=None)

    def _index(self, memory: int | str) -> int:
        """On the board, a number is always a place."""
        is_place = not isinstance(memory, str) and 0 <= memory < len(self.memory)
        return int(memory) if is_place else self.memory.index(memory)

    def _place_of(self, cells: Cells) -> int | None:
        same = np.flatnonzero((self._patterns() == cells).all(axis=(1, 2)))
        return int(same[0]) if same.size else None

    def learn(self, name: str | None = None) -> None:
        """Learn the grid. If it shows a memory, that gets the name."""
        memory, place = self.memory.copy(), self._place_of(self.cells)
        if place is None:
            memory.learn(self.cells, name or free_names([f"#{len(memory) + 1}"], memory.names))
            self._change_memory(f"Learnt memory {memory.names[-1]}.", memory, origin=self.cells)
        elif name:
            message = f"Memory {memory.names[place]} is now called {name}."
            self._change_memory(message, memory.rename(place - len(memory), name))
        else:
            self.message = f"This is already memory {memory.names[place]}."

    def learn_set(self, name: str) -> None:
        """Add the built-in "digits" or "letters"."""
        if name not in SETS:
            raise unknown_name("set", name, SETS)
        if min(self.shape) < 8:
            raise InputError(f"The {name} need a grid of 8×8 or more.")
        memory, drawings = self.memory.copy(), glyphs(SETS[name], self.shape)
        for character, cells in zip(SETS[name], drawings, strict=True):
            self._built_in.add(cells.tobytes())
            if self._place_of(cells) is None:
                memory.learn(cells, free_names([character], memory.names))
        self._change_memory(f"Learnt the {name}. Pick one, add noise and recall.", memory)

    def forget(self, memory: int | str | None = None) -> None:
        """Forget a memory; by default the one on the grid."""
        memory = self._place_of(self.cells) if memory is None else memory
        if memory is None:
            raise InputError("The grid shows no memory. Pick the one to forget first.")
        place = self._index(memory)
        note = f"Forgot {self.memory.names[place]}. Undo brings it back."
        self._change_memory(note, self.memory.copy().forget(place - len(self.memory)))

    def forget_all(self) -> None:
        self._change("Forgot all memories. Undo brings them back.", memory=self._empty(self.shape))

    def _empty(self, shape: tuple[int, ...]) -> Hopfield:
        return Hopfield(shape, self.memory.rule, degree=self.memory.degree)

    def set_rule(self, rule: str) -> None:
        memory = self.memory.with_rule(rule)
        self._change_memory(f"Rule: {RULES[rule]}.", memory)

    def set_order(self, order: str) -> None:
        if order not in ORDERS:
            raise unknown_name("order", order, ORDERS)
        self.order, self.playback, self.message = order, None, f"Update order: {order}."

    @property
    def _reach(self) -> int:
        return max(2, min(self.shape) // 16) if self.align else 0

    def _recall_with(self, memory: Hopfield, seed: int) -> Playback:
        if not len(memory):
            raise InputError("Nothing has been learnt yet. Learn a drawing, or load a set.")
        recall = memory.recall(self.cells, self.order, align=self._reach, seed=seed)
        steps = len(recall.energies)
        shown = np.linspace(0, steps - 1, min(steps, _MOST_FRAMES)).round().astype(int)
        frames, energies = recall.states_at(shown), recall.energies[shown]
        message = f"Outcome: {recall.outcome}."
        if move := shift_in_words(recall.shift):
            message += f" The drawing was first moved {move}, to match a memory best."
            frames = np.concatenate([[self.cells], frames])
            energies, shown = np.append(memory.energy(self.cells), energies), np.append(0, shown)
        return Playback(frames, energies, shown, recall.outcome, message, seed)

    @property
    def is_recalling(self) -> bool:
        return self.playback is not None and self.frame + 1 < len(self.playback.frames)

    def step(self, frames: int = 1) -> Playback:
        """Go on with the recall, or begin one. Undo leads back to its cue."""
        playback = self.playback
        if playback is None or not self.is_recalling:
            playback = self._recall_with(self.memory, self._new_seed())
            self._change("")
            self.playback, self.frame = playback, 0
        self.frame = min(self.frame + frames, len(playback.frames) - 1)
        self._scene = self._scene._replace(cells=read_only(playback.frames[self.frame]))
        done = playback.updates[self.frame]
        under_way = f"Recalling: update {done}." if done else "Recalling: the cue was moved to fit."
        self.message = under_way if self.is_recalling else playback.message
        return playback

    def recall(self) -> Playback:
        """Let the grid settle. It holds the final state at once; the playback shows the way."""
        return self.step(_MOST_FRAMES + 1)

    @property
    def origin(self) -> int | None:
        """The place of the memory that the grid was made from, if that is known."""
        origin = self._scene.origin
        return None if origin is None or origin.shape != self.shape else self._place_of(origin)

    def compare_rules(self) -> dict[str, Playback]:
        """What each rule makes of the grid as it is, which stays unchanged."""
        seed = self._new_seed()
        memories = {rule: self.memory.with_rule(rule) for rule in RULES}
        memories[self.memory.rule] = self.memory
        return {rule: self._recall_with(memory, seed) for rule, memory in memories.items()}

    def script(self) -> str:
        """Python that builds this memory and grid, and recalls: from the cue, after a recall."""

        def drawn(cells: Cells) -> str:
            return repr(" ".join("".join(row) for row in np.where(cells, "#", ".")))

        memories = zip(self.memory.names, self._patterns(), strict=True)
        playback, degree = self.playback, self.memory.degree
        rule = f"rule={self.memory.rule!r}" + (f", degree={degree}" if degree else "")
        lines = [
            "import poise\n\n\ndef cells(rows):",
            '    return [[mark == "#" for mark in row] for row in rows.split()]\n\n',
            f"memory = poise.Hopfield({self.shape}, {rule})",
            *(f"memory.learn(cells({drawn(cells)}), {name!r})" for name, cells in memories),
            f"grid = cells({drawn(self.cells)})",
        ]
        if playback:
            lines.append(f"cue = cells({drawn(playback.frames[0])})")
        cue, seed = ("cue", playback.seed) if playback else ("grid", 0)
        if len(self.memory):
            how = f"{self.order!r}, align={self._reach}, seed={seed}"
            lines.append(f"print(memory.recall({cue}, {how}).outcome)")
        return "\n".join(lines) + "\n"

    def _require_saved(self, discard: bool) -> None:
        if not discard and (unsaved := self.unsaved):
            raise UnsavedMemoriesError(f"These memories are not saved: {', '.join(unsaved)}.")

    def resize(self, size: int | tuple[int, int], *, discard: bool = False) -> None:
        """Start again with no memories. The drawing is scaled to the new grid."""
        rows, columns = shape = _grid_shape(size)
        self._require_saved(discard)
        message = f"A new grid of {rows}×{columns} cells, with no memories. Undo brings them back."
        self._change(message, self._scaled(shape), memory=self._empty(shape))

    def _scaled(self, shape: tuple[int, ...]) -> Cells:
        return Picture("", "", (~self.cells).astype(np.float32)).fitted(*shape).ink()

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        self.memory.save(path, overwrite=overwrite)
        self._on_disk = {cells.tobytes() for cells in self._patterns()}
        self.message = f"Saved {Path(path).name}."

    def open(self, path: StrPath, *, discard: bool = False) -> None:
        """Replace the memories by those of a file; the grid takes their size."""
        memory = Hopfield.load(path)
        if len(memory.shape) != 2 or not all(2 <= side <= LARGEST_SIDE for side in memory.shape):
            raise InputError(
                f"{path} holds patterns of shape {memory.shape}. "
                f"The grid shows images with sides of 2 to {LARGEST_SIDE} cells."
            )
        self._require_saved(discard)
        self._change_memory(f"Opened {Path(path).name}.", memory, cells=self._scaled(memory.shape))
        self._on_disk = {cells.tobytes() for cells in self._patterns()}
