"""Pictures from image files, folders and text grids, as a person sees them."""

import dataclasses
import logging
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from poise.core.errors import InputError, require_memory
from poise.core.files import StrPath
from poise.hopfield.grids import GRID_SUFFIXES, read_grids

MOST_CELLS = 256 * 256
_SUFFIXES = {".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp"}
_SUFFIXES |= {".pbm", ".pgm", ".ppm", *GRID_SUFFIXES}
_FAINT = 0.3
_log = logging.getLogger("poise")
_UNREADABLE = (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError)


@dataclass(frozen=True, eq=False)
class Picture:
    name: str
    source: str
    """The file, and the place in it if it holds several pictures."""
    grey: NDArray[np.float32]
    """Brightness, from 0 for black to 1 for white."""
    known: NDArray[np.bool_] | None = None
    """False where a text grid has "?"; None if it has none."""

    @property
    def size(self) -> str:
        return "×".join(map(str, self.grey.shape))

    def ink(self) -> NDArray[np.bool_]:
        """The dark cells, by one threshold for the whole picture (Otsu 1979); never dithered."""
        darkest, lightest = float(self.grey.min()), float(self.grey.max())
        if lightest - darkest <= 0.1 * lightest:  # one shade, give or take compression noise
            return np.full(self.grey.shape, lightest < 0.5)
        counts, edges = np.histogram(self.grey, 256)
        dark = counts.cumsum() / self.grey.size
        mass = (counts * edges[1:]).cumsum() / self.grey.size
        separation = (mass[-1] * dark - mass)[:-1] ** 2 / (dark * (1 - dark))[:-1]
        return np.asarray(self.grey < edges[1 + separation.argmax()])

    def fitted(self, rows: int, columns: int) -> "Picture":
        """Scaled to fit, without stretching; the margin takes the shade of the picture's edge."""
        if self.grey.shape == (rows, columns):
            return self
        if self.known is not None:
            raise InputError(
                f"{self.source} has hidden cells and is {self.size}. Give: {rows}×{columns} cells."
            )
        scale = min(rows / self.grey.shape[0], columns / self.grey.shape[1])
        height, width = (max(1, round(side * scale)) for side in self.grey.shape)
        scaled = Image.fromarray(self.grey).resize((width, height), Image.Resampling.BOX)
        edge = np.concatenate([*self.grey[[0, -1]], *self.grey.T[[0, -1]]])
        grey = np.full((rows, columns), np.median(edge), np.float32)
        top, left = (rows - height) // 2, (columns - width) // 2
        grey[top : top + height, left : left + width] = np.asarray(scaled)
        return dataclasses.replace(self, grey=grey)


def _brightness(image: Image.Image) -> NDArray[Any]:
    if image.mode.startswith(("I", "F")):  # Pillow's conversion would clip these at 255
        values = np.asarray(image, np.float32)
        if not np.isfinite(values).all():
            raise ValueError("it holds NaN or infinity")
        black = min(values.min(), 0)
        white = max(values.max(), 1 if image.mode == "F" else 65535)
        clear = values == image.info.get("transparency", np.nan)
        return np.where(clear, 1, (values - black) / (white - black)).astype(np.float32)
    coloured = image.convert("RGBA")
    shades = np.asarray(coloured.convert("LA"), np.float32) / 255
    grey, opacity = shades[..., 0], shades[..., 1]
    if np.ptp(grey) < _FAINT:  # yellow is nearly as bright as white, except in its blue
        darkest = np.asarray(coloured)[..., :3].min(axis=-1).astype(np.float32) / 255
        grey = darkest if np.ptp(darkest) > _FAINT else grey
    if opacity.min() < 0.5 and np.all(grey[opacity > 0.1] > 0.8):
        return 1 - opacity  # a white drawing on nothing would vanish on white paper
    return grey * opacity + 1 - opacity


def _read_image(path: Path) -> list[NDArray[np.float32]]:
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
            # A camera's further frames are previews of the same photograph.
            count = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
            pixels = image.width * image.height
            require_memory(pixels * (32 + 4 * count), "It", "Scale it down first.")
            frames = zip(range(count), ImageSequence.Iterator(image), strict=False)
            return [_brightness(ImageOps.exif_transpose(frame)) for _, frame in frames]
    except _UNREADABLE as error:
        unknown = isinstance(error, UnidentifiedImageError)
        cause = "its format is unknown or it is damaged" if unknown else str(error).rstrip(".")
        raise InputError(
            f"{path} cannot be read as an image: {cause}. "
            "Give: PNG, JPEG or the like, or a text grid (.txt, .csv)."
        ) from None


def _read_file(path: Path) -> list[Picture]:
    found: list[tuple[str, NDArray[np.float32], Any]]
    if path.suffix.lower() in ("", *GRID_SUFFIXES):
        found = [
            (title, (cells <= 0).astype(np.float32), None if cells.all() else cells != 0)
            for title, cells in read_grids(path)
        ]
    else:
        found = [("", grey, None) for grey in _read_image(path)]
    if len(found) == 1:
        return [Picture(path.stem, str(path), *found[0][1:])]
    return [
        Picture(title or f"{path.stem}-{place}", f"{path} (picture {place})", grey, known)
        for place, (title, grey, known) in enumerate(found, 1)
    ]


def _natural_order(path: Path) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(path))]


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if not path.is_dir():
        return [path]
    visible = [file for file in sorted(path.iterdir(), key=_natural_order) if file.name[0] != "."]
    files = [file for file in visible if file.suffix.lower() in _SUFFIXES and file.is_file()]
    if not files:
        raise InputError(f"{path} holds no images or text grids. Folders within it are not read.")
    if passed_over := sorted(file.name for file in set(visible) - set(files)):
        _log.warning(f"Not read in {path}: {', '.join(passed_over)}")
    return files


def read_pictures(paths: Iterable[StrPath], size: tuple[int, int] | None = None) -> list[Picture]:
    """Every picture in some files and folders, fitted to `size` (rows, columns) if it is given."""
    return [
        picture.fitted(*size) if size else picture
        for path in paths
        for file in _files(Path(path))
        for picture in _read_file(file)
    ]
