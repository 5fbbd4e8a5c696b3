"""The one answer to "may poise replace this file?": only if it wrote it, and it is unchanged."""

import contextlib
import hashlib
import json
import logging
from pathlib import Path
from typing import Literal

from poise.core.errors import InputError
from poise.core.files import StrPath, unused_path, write_whole

REPORT_FILES = PAGE_NAME, SUMMARY_NAME = ("report.html", "summary.json")
TABLE_NAME = "table.csv"
LEDGER_NAME = ".poise-files.json"

Owner = Literal["run", "sweep", "experiment", "analysis", "study"]


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Outputs:
    """The reports and tables of one owner in a folder. A ledger there lists what poise wrote."""

    def __init__(self, folder: StrPath, owner: Owner) -> None:
        self.folder, self.owner = Path(folder), owner

    def _ledger(self) -> dict[str, list[str]]:
        """For each file: its owner, then its checksums."""
        with contextlib.suppress(FileNotFoundError, ValueError, TypeError):
            return dict(json.loads((self.folder / LEDGER_NAME).read_bytes()))
        return {}

    def _writer_of(self, name: str) -> str | None:
        """The owner of a file that is as poise wrote it."""
        path, (owner, *checksums) = self.folder / name, self._ledger().get(name) or [""]
        return owner if path.is_file() and _checksum(path.read_bytes()) in checksums else None

    def _predates_ledgers(self, name: str) -> bool:
        """Whether poise 0.1.0 seems to have written it for this owner. It kept no checksums."""
        page, path = self.folder / PAGE_NAME, self.folder / name
        if self._ledger() or not path.is_file():
            return False
        owners = ["analysis"]
        if any(self.folder.glob("part-*.h5")):
            owners = ["run"]
        elif any(self.folder.glob("jobs/*.npz")):
            owners = ["sweep", "experiment"]
        elif not (page.is_file() and b"Made by poise 0.1.0" in page.read_bytes()):
            return False
        content = path.read_bytes()
        signs = {
            ".html": content.endswith(b"<footer>Made by poise 0.1.0</footer>\n</body>\n</html>"),
            ".json": content.startswith(b'{\n  "') and content.endswith(b"\n}"),
            ".csv": content.startswith(b'\xef\xbb\xbf"'),
        }
        return self.owner in owners and signs[path.suffix]

    def check(self, *names: str) -> None:
        """Refuse, before any work is done, if writing one of these would lose something."""
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"{self.folder} is a file. Give: a folder.")
        for name in names:
            if not (path := self.folder / name).exists() or self._predates_ledgers(name):
                continue
            if (writer := self._writer_of(name)) != self.owner:
                why = "poise did not write it, or it has been changed since"
                raise InputError(
                    f"{path} would be overwritten, and "
                    f"{f'it belongs to the {writer} there' if writer else why}. "
                    "Choose another folder, or move that file away."
                )

    def _keep_older_files(self) -> None:
        """Nothing shows whether those were edited, so they are renamed and not replaced."""
        paths = [*(self.folder / name for name in REPORT_FILES), *self.folder.glob("*.csv")]
        for path in [path for path in paths if self._predates_ledgers(path.name)]:
            kept = path.rename(unused_path(path.with_stem(f"{path.stem}-0.1.0"), path.suffix))
            logging.getLogger("poise").info("%s is kept as %s.", path, kept.name)

    def write(self, files: dict[str, bytes]) -> None:
        self.check(*files)
        self._keep_older_files()
        ledger = self._ledger()
        for name, content in files.items():
            # The ledger goes first and also lists the old content, so a crash disowns neither.
            old = [(self.folder / name).read_bytes()] if (self.folder / name).exists() else []
            ledger[name] = [self.owner, *map(_checksum, [content, *old])]
        write_whole(self.folder / LEDGER_NAME, json.dumps(ledger, indent=1).encode())
        for name, content in files.items():
            write_whole(self.folder / name, content)

    def discard(self, *names: str) -> None:
        """Delete those of these files that are out of date. The user's stay."""
        if any((self.folder / name).exists() for name in names):
            self._keep_older_files()
        for name in names:
            if self._writer_of(name) == self.owner:
                (self.folder / name).unlink()
