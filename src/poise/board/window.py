"""The drawing window: a Tk view of a `Board`."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from tkinter import filedialog, messagebox, simpledialog, ttk
from typing import Any

import numpy as np
from PIL import Image, ImageTk

from poise.board.state import LARGEST_SIDE, Board, Cells, Playback, UnsavedMemoriesError
from poise.core.errors import InputError
from poise.hopfield import ORDERS, RULES

_INK, _LINE, _CURVE, _UNSTABLE = "#222222", "#d0d0d0", "#0072b2", "#d55e00"
_GRID_PIXELS = 480
_THUMBNAIL, _SLOT_WIDTH, _SLOT_HEIGHT, _SLOTS_ACROSS = 40, 58, 62, 6
_CURVE_HEIGHT = 80
_MEMORY_FILES = [("Hopfield memory", "*.npz"), ("All files", "*")]
_ARROWS = {"Up": (-1, 0), "Down": (1, 0), "Left": (0, -1), "Right": (0, 1)}


def _photo(cells: Cells, pixels_per_cell: float) -> ImageTk.PhotoImage:
    height, width = (max(1, round(side * pixels_per_cell)) for side in cells.shape)
    image = Image.fromarray(np.where(cells, 0x22, 0xFF).astype(np.uint8))
    return ImageTk.PhotoImage(image.resize((width, height), Image.Resampling.BOX))


class Window:
    def __init__(self, root: tk.Tk, board: Board) -> None:
        self.root, self.board = root, board
        self.rule = tk.StringVar(root)
        self.order = tk.StringVar(root, board.order)
        self.align = tk.BooleanVar(root, board.align)
        self.buttons: dict[str, ttk.Button] = {}
        self.animation: str | None = None
        self._shown_memory: object = None
        self._photos: dict[str | int, ImageTk.PhotoImage] = {}  # Tk keeps no reference of its own
        self._lay_out()
        self._add_commands()
        root.protocol("WM_DELETE_WINDOW", self.quit)
        self.refresh()

    def _lay_out(self) -> None:
        frame = ttk.Frame(self.root, padding=8)
        frame.pack(fill="both", expand=True)
        frame.columnconfigure(0, weight=1)
        frame.rowconfigure(2, weight=1)
        self.toolbar = ttk.Frame(frame)
        self.toolbar.grid(row=0, columnspan=3, sticky="w", pady=(0, 8))
        canvas = partial(tk.Canvas, frame, highlightthickness=0)
        self.grid = canvas(width=_GRID_PIXELS + 1, height=_GRID_PIXELS + 1)
        self.grid.grid(row=1, column=0, rowspan=4, sticky="nsew", padx=(0, 10))
        self.heading = ttk.Label(frame)
        self.heading.grid(row=1, column=1, sticky="w")
        self.shelf = canvas(width=_SLOT_WIDTH * _SLOTS_ACROSS, height=6 * _SLOT_HEIGHT + 4)
        self.shelf.grid(row=2, column=1, sticky="ns")
        scrollbar = ttk.Scrollbar(frame, command=self.shelf.yview)
        scrollbar.grid(row=2, column=2, sticky="ns")
        self.shelf.configure(yscrollcommand=scrollbar.set)
        self.energy = ttk.Label(frame)
        self.energy.grid(row=3, column=1, sticky="w")
        self.curve = canvas(width=1, height=_CURVE_HEIGHT, background="white")
        self.curve.grid(row=4, column=1, columnspan=2, sticky="ew")
        self.status = ttk.Label(frame, wraplength=_GRID_PIXELS + _SLOT_WIDTH * _SLOTS_ACROSS)
        self.status.grid(row=5, columnspan=3, sticky="w", pady=(8, 0))
        self.grid.bind("<Configure>", lambda _: self._draw_cells(self.board.cells))
        for press, erase in (("Button-1", False), ("Shift-Button-1", True), ("Button-3", True)):
            self.grid.bind(f"<{press}>", partial(self._press, erase))
        for held in ("B1", "B3"):
            self.grid.bind(f"<{held}-Motion>", lambda at: self.do(self.board.drag, *self._cell(at)))
        self.grid.bind("<ButtonRelease>", lambda _: self.board.lift_pen())

    def _add_commands(self) -> None:
        board, bar = self.board, tk.Menu(self.root)
        menus = {name: tk.Menu(bar, tearoff=False) for name in ("File", "Grid", "Memory", "Rule")}
        commands: list[tuple[str, str, str, Callable[[], object], bool]] = [
            ("Memory", "Learn", "L", board.learn, True),
            ("Memory", "Recall", "R", board.step, True),
            ("Grid", "Clear", "C", board.clear, True),
            ("Grid", "Add noise", "N", board.add_noise, True),
            ("Grid", "Undo", "Ctrl+Z", board.undo, True),
            ("Memory", "Forget", "F", board.forget, True),
            ("Memory", "Name…", "M", self.name, False),
            ("Memory", "Forget all", "X", board.forget_all, False),
            ("Memory", "Load digits", "D", partial(board.learn_set, "digits"), True),
            ("Memory", "Load letters", "A", partial(board.learn_set, "letters"), True),
            ("Grid", "New size…", "G", self.resize, False),
            ("Rule", "Next rule", "Tab", self.next_rule, False),
            ("File", "Open…", "Ctrl+O", self.open, False),
            ("File", "Save…", "Ctrl+S", self.save, False),
            ("File", "Import image…", "I", self.import_image, False),
            ("File", "Quit", "Ctrl+Q", self.quit, False),
        ]
        for menu, label, key, action, has_button in commands:
            run = action if label == "Quit" else partial(self.do, action)
            menus[menu].add_command(label=label, accelerator=key, command=run)
            self._bind(key, run)
            if has_button:
                button = ttk.Button(self.toolbar, text=label, command=run, takefocus=False)
                self.buttons[label] = button
                button.pack(side="left", padx=(0, 4))
        for key, (down, right) in _ARROWS.items():
            run = partial(self.do, board.move, down, right)
            menus["Grid"].add_command(label=f"Move {key.lower()}", accelerator=key, command=run)
            self._bind(key, run)
        choices = menus["Rule"]
        choices.add_separator()
        for rule, title in RULES.items():
            run = partial(self.do, board.set_rule, rule)
            choices.add_radiobutton(label=title, value=rule, variable=self.rule, command=run)
        choices.add_separator()
        for order in ORDERS:
            run, label = partial(self.do, board.set_order, order), f"{order.title()} updates"
            choices.add_radiobutton(label=label, value=order, variable=self.order, command=run)
        choices.add_separator()
        choices.add_checkbutton(
            label="Align before recall",
            variable=self.align,
            command=lambda: setattr(board, "align", self.align.get()),
        )
        for name, submenu in menus.items():
            bar.add_cascade(label=name, menu=submenu)
        self.root.configure(menu=bar)

    def _bind(self, key: str, run: Callable[[], object]) -> None:
        name = key.removeprefix("Ctrl+")
        for symbol in {name, name.lower()} if len(name) == 1 else {name}:
            self.root.bind(f"<{symbol}>" if name == key else f"<Control-{symbol}>", lambda _: run())

    def do(self, action: Callable[..., object], *arguments: Any) -> None:
        """Act on the board and show the result, or else what stood in the way."""
        if self.animation:
            self.root.after_cancel(self.animation)
            self.animation = None
        result = None
        try:
            result = action(*arguments)
        except (InputError, OSError) as error:
            self.board.message = str(error)
        self.refresh()
        if isinstance(result, Playback):
            self._play(result)

    def refresh(self) -> None:
        board = self.board
        self._draw_cells(board.cells)
        self.curve.delete("all")
        self.status.configure(text=board.message)
        self.energy.configure(text=f"Energy: {board.energy:,.1f}")
        self.root.title("poise draw (not saved)" if board.unsaved else "poise draw")
        if board.memory is not self._shown_memory:
            self._shown_memory = board.memory
            self.rule.set(board.memory.rule)
            self.heading.configure(
                text=f"Memories: {len(board.memory)} · {RULES[board.memory.rule]}"
            )
            self._draw_shelf()

    @property
    def cell_pixels(self) -> int:
        rows, columns = self.board.shape
        room = (self.grid.winfo_height() - 1) // rows, (self.grid.winfo_width() - 1) // columns
        return max(1, min(room))

    def _cell(self, at: "tk.Event[Any]") -> tuple[int, int]:
        return at.y // self.cell_pixels, at.x // self.cell_pixels

    def _press(self, erase: bool, at: "tk.Event[Any]") -> None:
        row, column = self._cell(at)
        if row < self.board.shape[0] and column < self.board.shape[1]:
            self.do(self.board.toggle, row, column, erase)

    def _draw_cells(self, cells: Cells) -> None:
        step = self.cell_pixels
        height, width = (step * side for side in cells.shape)
        self.grid.delete("all")
        self._photos["grid"] = _photo(cells, step)
        self.grid.create_image(0, 0, image=self._photos["grid"], anchor="nw")
        if step >= 6:
            for y in range(0, height + 1, step):
                self.grid.create_line(0, y, width, y, fill=_LINE)
            for x in range(0, width + 1, step):
                self.grid.create_line(x, 0, x, height, fill=_LINE)

    def _draw_shelf(self) -> None:
        self.shelf.delete("all")
        bottom = 0
        for place, thumbnail in enumerate(self.board.thumbnails()):
            row, column = divmod(place, _SLOTS_ACROSS)
            x, y, tag = (column + 0.5) * _SLOT_WIDTH, row * _SLOT_HEIGHT + 5, f"memory{place}"
            self._photos[place] = _photo(thumbnail.cells, _THUMBNAIL / max(self.board.shape))
            image = self.shelf.create_image(x, y, image=self._photos[place], anchor="n", tags=tag)
            colour, border = (_LINE, 1) if thumbnail.stable else (_UNSTABLE, 3)
            self.shelf.create_rectangle(self.shelf.bbox(image), outline=colour, width=border)
            self.shelf.create_text(
                (x, y + _THUMBNAIL + 9),
                text=thumbnail.name[:6] + ("" if thumbnail.stable else " !"),
                fill=_INK if thumbnail.stable else _UNSTABLE,
            )
            self.shelf.tag_bind(tag, "<Button-1>", partial(self._pick, place))
            bottom = y + _SLOT_HEIGHT - 2
        self.shelf.configure(scrollregion=(0, 0, 0, max(bottom, self.shelf.winfo_reqheight())))

    def _pick(self, place: int, _click: object) -> None:
        self.do(self.board.show, place)

    def _play(self, playback: Playback) -> None:
        """Draw the energy so far, and come back for the next frame."""
        updates, energies = playback.descent(self.board.frame)
        every = playback.descent(len(playback.frames))[1]
        if updates.size > 1:
            across = 6 + (self.curve.winfo_width() - 12) * updates / playback.updates[-1]
            down = 6 + (_CURVE_HEIGHT - 12) * (every.max() - energies) / (np.ptp(every) or 1)
            self.curve.create_line(np.column_stack([across, down]).tolist(), fill=_CURVE, width=2)
        if self.board.is_recalling:
            pause = min(120, 2000 // len(playback.frames))
            self.animation = self.root.after(pause, self.do, self.board.step)

    def name(self) -> None:
        if name := simpledialog.askstring("poise", "A name for the pattern on the grid:"):
            self.board.learn(name.strip())

    def next_rule(self) -> None:
        names = list(RULES)
        self.board.set_rule(names[(names.index(self.board.memory.rule) + 1) % len(names)])

    def save(self) -> None:
        path = filedialog.asksaveasfilename(defaultextension=".npz", filetypes=_MEMORY_FILES)
        if path:
            self.board.save(path, overwrite=True)  # the dialog has asked

    def _may_drop_memories(self) -> bool:
        """Offer to save what is not saved. A save that fails or is cancelled means no."""
        if not self.board.unsaved:
            return True
        answer = messagebox.askyesnocancel("poise", "Some memories are not saved. Save them first?")
        if answer:
            self.do(self.save)
        return answer is False or not self.board.unsaved

    def _replace_memories(self, action: Callable[..., None], argument: Any) -> None:
        try:
            action(argument)
        except UnsavedMemoriesError:
            if self._may_drop_memories():
                action(argument, discard=True)

    def open(self) -> None:
        if path := filedialog.askopenfilename(filetypes=_MEMORY_FILES):
            self._replace_memories(self.board.open, path)

    def resize(self) -> None:
        question = "Cells on each side of the new grid:"
        if size := simpledialog.askinteger("poise", question, minvalue=2, maxvalue=LARGEST_SIDE):
            self._replace_memories(self.board.resize, size)

    def import_image(self) -> None:
        if path := filedialog.askopenfilename():
            self.board.import_image(path)

    def quit(self) -> None:
        if self._may_drop_memories():
            self.root.destroy()


def open_window(board: Board) -> Window:
    """A window on the board; its `root.mainloop()` runs it."""
    try:
        root = tk.Tk(className="poise")
    except tk.TclError as error:
        raise InputError(
            f"The window cannot open: {error}. Run this on a desktop, or connect with ssh -X. "
            "poise hopfield learn and poise hopfield recall need no display."
        ) from None
    for rule in ("mpf", "hebb"):  # load or compile both kinds of kernel now, and not at a click
        rehearsal = Board(2, rule)
        rehearsal.learn()
        rehearsal.recall()
    window = Window(root, board)
    root.focus_force()
    return window
