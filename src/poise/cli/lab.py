"""`poise lab`."""

from poise.core.errors import require_extra


def lab(*, port: int = 8080, browser: bool = True) -> None:
    """Open the lab in a browser. Only the printed address, with its token, leads to it.

    Parameters
    ----------
    port
        The port to listen on.
    browser
        Open a browser tab.
    """
    require_extra("nicegui", "lab")
    from poise.lab.server import serve

    serve(port, browser)
