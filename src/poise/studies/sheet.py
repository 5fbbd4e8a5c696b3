"""A study's sheet: which file each row names, and what the user's columns say about it."""

import functools
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from poise.core.errors import InputError, unknown_name
from poise.core.files import StrPath
from poise.data.names import words
from poise.readers.hints import Hints
from poise.readers.sheets import as_cell, as_number, meaning_of, read_cells, seconds_in
from poise.studies.design import likely_subject
from poise.studies.options import epochs_in
from poise.studies.parts import Request, checksum

if TYPE_CHECKING:
    import pandas as pd

_FILE_COLUMNS = ("file", "filename", "file_name", "path", "file_path", "filepath", "recording")
_HINTS = {"variable", "time_unit", "data_bin"}
_INSTRUCTIONS = ("well", "start", "stop", "epochs", "sampling_rate", *_HINTS)
_MOST_ROWS_OF_A_FILE = 100
_ALSO = {"stop": ("end",)}
_MISSING = re.compile(r"(?i)nan|n/?a|null|[-–?]+|#.*")
_NUMBER = re.compile(r"[-+]?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?")


def _key(name: str) -> str:
    return "_".join(words(name))


@dataclass(frozen=True)
class Sheet:
    cells: "pd.DataFrame"
    """As text."""
    folder: Path
    name: str

    def column(self, wanted: str, also: tuple[str, ...] = ()) -> str:
        """The column of this name in any letter case; `also` are those that poise will add."""
        names = [*self.cells.columns, *also]
        alike = [name for name in names if name == wanted] or [
            n for n in names if _key(n) == _key(wanted)
        ]
        if not alike:
            if any("\ufffd" in name for name in names):
                raise InputError(f"{self.name} is not UTF-8 text. Save it as CSV (UTF-8) or .xlsx.")
            raise unknown_name("column", wanted, names)
        return str(alike[0])

    def find(self, *keys: str) -> str | None:
        by_key = {
            key: name for name in self.cells for key in (meaning_of(str(name)), _key(str(name)))
        }
        return next((str(by_key[key]) for key in keys if key in by_key), None)

    @property
    def file_column(self) -> str:
        return str(self.find(*_FILE_COLUMNS))

    @property
    def names_files(self) -> bool:
        """Whether rows name files, and not spikes the file that they came from."""
        named = self.cells[self.file_column]
        is_path = named.str.contains(r"\.[A-Za-z]|[/\\]").any()
        return bool(is_path and len(named) <= _MOST_ROWS_OF_A_FILE * named.nunique())

    @property
    def likely_subject(self) -> str | None:
        return likely_subject([*map(str, self.cells)])

    def values(self, name: str) -> "pd.Series[Any]":
        """Numbers if all are. Text that differs only in letter case gets its first spelling."""
        import pandas as pd

        cells = self.cells[name]
        filled = cells[cells != ""]
        stated = filled[~filled.str.fullmatch(_MISSING)]
        if len(stated) and stated.map(as_number).str.fullmatch(_NUMBER).all():
            return pd.to_numeric(cells.map(as_number), "coerce")
        spelling = {cell.casefold(): cell for cell in reversed(list(filled))}
        return cells.map(lambda cell: spelling.get(cell.casefold()))

    def requests(self, usual: Request) -> list[Request | InputError]:
        """One for each row; its cells go before what is `usual`."""
        columns = {
            key: name for key in _INSTRUCTIONS if (name := self.find(key, *_ALSO.get(key, ())))
        }
        columns["file"] = self.file_column
        stamp = functools.cache(checksum)
        epochs = functools.cache(lambda name: epochs_in(name, self.folder))

        def of(row: "pd.Series[Any]") -> Request:
            own: dict[str, Any] = {key: row[name] for key, name in columns.items() if row[name]}
            if "file" not in own:
                raise InputError("The row names no file.")
            for key in own.keys() & {"start", "stop", "data_bin"}:
                own[key] = seconds_in(own[key], columns[key])
            stated = {key: own[key] for key in own.keys() & _HINTS}
            Hints(**(hints := dict(sorted({**usual.hints, **stated}.items()))))
            path = (self.folder / Path(own["file"].replace("\\", "/")).expanduser()).absolute()
            return replace(
                usual,
                path=path,
                content=stamp(path),
                hints=hints,
                rate_if_needed=_rate(own.get("sampling_rate")),
                epochs=epochs(own["epochs"]) if "epochs" in own else usual.epochs,
                **{key: own[key] for key in own.keys() & {"well", "start", "stop"}},
            )

        def attempt(row: "pd.Series[Any]") -> Request | InputError:
            try:
                return of(row)
            except InputError as error:
                return error

        return [attempt(row) for _, row in self.cells.iterrows()]


def _rate(cell: str | None) -> float | None:
    if not cell:
        return None
    if not (found := re.fullmatch(r"(?i)(\d+\.?\d*) *(k?)(hz)?", cell)):
        raise InputError(f"The sampling rate {cell!r} is no number of Hz.")
    return float(found[1]) * (1000 if found[2] else 1)


def read_sheet(given: "StrPath | pd.DataFrame | Sheet") -> Sheet:
    """Files are named from the sheet's folder; those of a DataFrame, from the working one."""
    import pandas as pd

    def is_header(row: list[str]) -> bool:
        return any(_key(cell) in _FILE_COLUMNS for cell in row)

    if isinstance(given, Sheet):
        return given
    if not isinstance(given, pd.DataFrame):
        path = Path(given)
        return Sheet(read_cells(path, is_header, "a column called file"), path.parent, path.name)
    frame = given.reset_index() if any(given.index.names) else given
    names = list(map(str, frame.columns))
    if not is_header(names) or frame.empty or len(set(names)) < len(names):
        raise InputError("The DataFrame needs rows, a column called file, and no name twice.")
    cells = frame.astype(object).map(as_cell).set_axis(names, axis=1)
    return Sheet(cells.reset_index(drop=True), Path(), "Study")
