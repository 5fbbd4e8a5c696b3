"""The errors that users are meant to read, and checks that several packages share."""

import difflib
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from typing import TypeVar

Result = TypeVar("Result")


class InputError(ValueError):
    """A value or a file cannot be used. The message says which, why, and what would work."""


class MissingCodeError(InputError):
    """A stored run needs code of the user's, which a folder never holds."""


class MissingModelError(InputError):
    """A stored run is of a model whose class has not been imported."""


class MissingExtraError(ImportError):
    """An optional dependency is not installed. The message gives the command."""


def if_possible(measure: Callable[..., Result], *arguments: object) -> Result | None:
    """A measurement on checked input, or None where there is too little to make it."""
    try:
        return measure(*arguments)
    except InputError:
        return None


def unknown_name(what: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among the known ones, with the likeliest intention."""
    choices = list(known)
    close = difflib.get_close_matches(str(name).lower(), choices, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(f"Unknown {what} {name!r}.{hint} Allowed: {', '.join(choices)}.")


def require_extra(module: str, extra: str) -> None:
    """Fail with the install command unless `module`, which `extra` brings, can be imported."""
    if find_spec(module) is None:
        raise MissingExtraError(
            f'This needs {module}. In your clone of poise, run: pip install ".[{extra}]"'
        )


def require_memory(n_bytes: float, what: str, remedy: str) -> None:
    """Refuse, before any work starts, a job that would not fit into the free memory."""
    import psutil

    free = psutil.virtual_memory().available
    if n_bytes > free:
        raise InputError(
            f"{what} needs about {n_bytes / 1e9:,.1f} GB of memory, "
            f"and {free / 1e9:,.1f} GB is free. {remedy}"
        )
