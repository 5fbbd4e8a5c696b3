"""Errors that the user can put right."""

import os
from pathlib import Path

from poise.core.errors import InputError, MissingExtraError

USERS_MISTAKES = (InputError, MissingExtraError, OSError)


def without_folder(message: object, scratch: Path | str) -> str:
    """An upload is known by its name, and not by where the lab put it."""
    return str(message).replace(f"{scratch}{os.sep}", "")
