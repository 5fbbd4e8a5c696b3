"""Opens the real window, and describes it in one line of JSON for each line on standard input."""

import json
import sys
import tkinter

from poise.board.state import Board
from poise.board.window import open_window

window = open_window(Board(seed=0))


def corner(widget):
    return [widget.winfo_rootx(), widget.winfo_rooty()]


def describe(*_):
    sys.stdin.readline()
    shelf, root = window.shelf, window.root
    texts = [item for item in shelf.find_all() if shelf.type(item) == "text"]
    focus = str(root.tk.call("focus"))
    view = {
        "grid": corner(window.grid),
        "cell": window.cell_pixels,
        "shelf": corner(shelf),
        "buttons": {name: corner(button) for name, button in window.buttons.items()},
        "labels": [shelf.itemcget(item, "text") for item in texts],
        "status": window.status["text"],
        "title": root.title(),
        "file_dialog": "filedialog" in focus,
        "question": "messagebox" in focus,
        "ready": all(
            each.winfo_viewable() for each in (window.grid, shelf, *window.buttons.values())
        ),
    }
    print(json.dumps(view), flush=True)


window.root.tk.createfilehandler(sys.stdin, tkinter.READABLE, describe)
window.root.mainloop()
