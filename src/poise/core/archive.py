"""Versioned NumPy archives: arrays and a JSON header, with nothing pickled."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from poise._version import __version__
from poise.core.errors import InputError
from poise.core.files import StrPath

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, TypeError, ValueError)


class DamagedError(InputError):
    """A file is not what poise wrote."""


@dataclass(frozen=True)
class Format:
    what: str
    version: int
    version_key: str
    header_member: str
    """JSON text; or with the suffix .npy, an array of that text."""
    compressed: bool = False

    def packed(self, header: Mapping[str, Any], arrays: Mapping[str, Any]) -> bytes:
        text = json.dumps({self.version_key: self.version, "poise": __version__, **header})
        file, as_array = io.BytesIO(), self.header_member.endswith(".npy")
        members = {Path(self.header_member).stem: np.array(text)} if as_array else {}
        save: Any = np.savez_compressed if self.compressed else np.savez
        save(file, allow_pickle=False, **members, **arrays)
        if not as_array:
            with zipfile.ZipFile(file, "a") as archive:
                archive.writestr(self.header_member, text)
        return file.getvalue()

    @contextmanager
    def naming_damage(self, path: StrPath) -> Iterator[None]:
        """Whatever the block finds wrong with a file's content is reported as damage."""
        opening = f"{path} is damaged or is no {self.what}"
        try:
            yield
        except KeyError as error:
            raise DamagedError(f"{opening}: it lacks {error}.") from None
        except _DAMAGE as error:
            raise DamagedError(f"{opening}: {error}") from None

    def read(self, path: StrPath) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """The header and the arrays. Every member's checksum is tested."""
        content = io.BytesIO(Path(path).read_bytes())
        with self.naming_damage(path), zipfile.ZipFile(content) as archive:
            members: dict[str, Any] = {name: archive.read(name) for name in archive.namelist()}
            for name in [name for name in members if name.endswith(".npy")]:
                members[name] = np.lib.format.read_array(io.BytesIO(members[name]))
            text = members.pop(self.header_member)
            header = json.loads(text if isinstance(text, bytes) else str(text))
            is_newer = header[self.version_key] > self.version
        if is_newer:
            raise InputError(
                f"{path} has format version {header[self.version_key]}, and this poise reads up "
                f"to {self.version}. Upgrade poise."
            )
        return header, {name.removesuffix(".npy"): array for name, array in members.items()}
