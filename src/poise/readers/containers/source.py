"""A file or folder, opened only as far as it is asked about. Its suffix says which library does."""

import contextlib
import functools
import gzip
from pathlib import Path
from typing import IO, cast

from poise.core.errors import InputError
from poise.data.names import role, time_unit
from poise.readers.containers import arrays, matlab
from poise.readers.containers.table import Facts, Table
from poise.readers.hints import Hints

TEXT = (".csv", ".tsv", ".txt", ".dat", ".gdf")
WORKBOOKS = (".xlsx", ".xlsm")
_NUMPY = (".npy", ".npz")
_HDF5 = (".h5", ".hdf5", ".hdf", ".bxr")
_ARRAYS = (*_NUMPY, *_HDF5, ".mat")
SUFFIXES = (*TEXT, *WORKBOOKS, *_ARRAYS)
_HEAD_BYTES = 65_536


class Source(contextlib.ExitStack):
    """What a layout is recognised by and read from."""

    def __init__(self, path: Path, hints: Hints) -> None:
        super().__init__()
        self.path, self.hints = path, hints
        self.suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        """In lower case, and without .gz."""
        self._is_zipped = path.suffix.lower() == ".gz"

    def _file(self) -> IO[bytes]:
        if self.path.is_dir():
            raise InputError("It is a folder, and not of a known layout. Give: a file in it.")
        opened = gzip.open(self.path) if self._is_zipped else self.path.open("rb")  # noqa: SIM115
        return cast(IO[bytes], self.enter_context(opened))

    @property
    def holds_arrays(self) -> bool:
        return self.suffix in _ARRAYS and self.path.is_file()

    @functools.cached_property
    def head(self) -> bytes:
        """The first bytes of a file; none for a folder."""
        with arrays.decoding():
            return self._file().read(_HEAD_BYTES) if self.path.is_file() else b""

    @property
    def stem(self) -> str:
        """The file's name without its suffixes."""
        return Path(self.path.name.removesuffix(".gz")).stem

    @property
    def facts(self) -> Facts:
        """What the file's name states, as in spike_times_ms.npy."""
        unit = time_unit(self.stem) if role(self.stem) == "time" else None
        return (("unit", unit),) if unit else ()

    @property
    def content(self) -> bytes:
        """All of a text file."""
        from poise.readers.containers import text

        return text.read_text(self._file())

    @functools.cached_property
    def variables(self) -> arrays.Variables:
        """The arrays of a NumPy, MATLAB or HDF5 file by name; none for any other."""
        if not self.holds_arrays:
            return {}
        if self.suffix in _NUMPY:
            return arrays.numpy_variables(self._file())
        if self.suffix == ".mat":
            return matlab.matlab_variables(self._file())
        import h5py

        with arrays.decoding():
            root = h5py.File(self._file() if self._is_zipped else self.path, "r")
        return arrays.hdf5_variables(self.enter_context(root))

    @functools.cached_property
    def table(self) -> Table:
        """The table in a workbook, or in any other file as text."""
        from poise.readers.containers import text

        if self.suffix in (".xls", ".ods"):
            raise InputError("Save this spreadsheet as .xlsx or CSV.")
        hints, is_workbook = self.hints, self.suffix in WORKBOOKS
        content = text.read_sheet(self._file(), hints) if is_workbook else self.content
        return text.parse_table(content, hints.decimal, hints.time_axis)
