"""Starting the lab."""

import os
import socket
from pathlib import Path

import matplotlib
from nicegui import app, ui

from poise.core.errors import InputError
from poise.core.parameters import whole_number
from poise.lab.guard import OwnerOnly, new_token
from poise.lab.keeping import KEEPER
from poise.lab.layout import PAGES
from poise.lab.live import Simulation
from poise.lab.pages import analyse, homeostatic, memory, rewiring, sorn

HOST = "127.0.0.1"


def _require_free(port: int) -> None:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
        try:
            probe.bind((HOST, port))
        except OSError as error:
            raise InputError(
                f"Port {port} cannot be used ({error.strerror}). Is the lab already open? "
                "Choose another with --port."
            ) from None


def serve(port: int, browser: bool) -> None:
    _require_free(whole_number("port", port, 1, 65535))
    matplotlib.use("Agg")
    pages = (memory, sorn, rewiring, homeostatic, analyse)
    for path, module in zip(PAGES.values(), pages, strict=True):
        ui.page(path, response_timeout=120)(module.page)
    memory.warm_up()  # compile before the first visitor has to wait for it
    for kind in ("sorn", "rewiring", "homeostatic"):
        Simulation(kind, 0).advance(1)
    app.timer(60, KEEPER.tidy)
    app.add_static_files("/static", Path(__file__).with_name("static"))
    # Other users can read a browser's command line, so what is passed there works only once.
    token, ticket = new_token(), new_token()
    app.add_middleware(OwnerOnly, port=port, token=token, ticket=ticket)
    address = f"http://{HOST}:{port}/?token={token}"
    app.on_startup(lambda: print(f"The lab is at {address} (Ctrl-C stops it)", flush=True))
    ui.run(
        host=HOST,
        port=port,
        title="poise lab",
        favicon="⚖",
        show=browser and f"/?token={ticket}",
        reload=False,
        show_welcome_message=False,
        gzip_middleware_factory=None,
        message_history_length=100,
        ws_per_message_deflate=False,
    )
