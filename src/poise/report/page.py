"""The parts of a report, and their rendering as one HTML file that needs no other."""

import base64
import dataclasses
import html
import io
import json
import math
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine

from poise._version import __version__
from poise.core.files import StrPath
from poise.core.forks import results_of
from poise.core.outputs import PAGE_NAME, SUMMARY_NAME, TABLE_NAME, Outputs, Owner
from poise.plots import style

_PANEL_INCHES = 3.5
_ROW_INCHES = 3 * _PANEL_INCHES
_TICK_INTERVALS, _FEWEST_TICKS = 5, 3
_STYLE: Any = {
    "font.size": 9,
    "text.hinting": "none",  # a browser scales the picture anyway
    "axes.titlesize": 10,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "axes.titley": 1.0,  # finding a title's place would measure every label once more
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "poise",
    "axes.prop_cycle": f"cycler(color={list(style.CYCLE)})",
}
_SAVING: Any = {
    "png": {"metadata": {"Software": None}, "pil_kwargs": {"compress_type": zlib.Z_RLE}},
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
}


@dataclass(frozen=True)
class Panels:
    """A figure: a grid of panels, each drawn by a function that takes its axis."""

    caption: str
    draw: Sequence[Callable[[Axes], object]]
    columns: int | None = None
    """Panels in a row; by default all, up to three."""
    height: float = 2.7
    """Inches for each row."""
    width: float = _ROW_INCHES

    def image(self, kind: str = "png") -> bytes:
        """As "png", "pdf" or "svg". The last two keep their text editable."""
        columns = self.columns or min(len(self.draw), 3)
        rows = math.ceil(len(self.draw) / columns)
        with matplotlib.rc_context(_STYLE):
            figure = Figure((self.width, rows * self.height), dpi=130)
            FigureCanvasAgg(figure)
            for place, draw in enumerate(self.draw, 1):
                ax = figure.add_subplot(rows, columns, place)
                ax.locator_params(nbins=_TICK_INTERVALS, min_n_ticks=_FEWEST_TICKS)
                draw(ax)
                style.thin_log_ticks(ax)
                for spine in ax.spines.values():  # each would place its ticks once more
                    spine.set_in_layout(False)
            # One pass of layout. An engine makes three on saving, and one more for a `rect`.
            TightLayoutEngine(pad=0.6, h_pad=1.2, w_pad=1.4, rect=None).execute(figure)  # type: ignore[arg-type]
            image = io.BytesIO()
            figure.savefig(image, format=kind, **_SAVING[kind])
        for ax in figure.axes:  # frees the data now, and is far quicker than `figure.clear`
            for drawn in (*ax.lines, *ax.images, *ax.collections, *ax.patches):
                drawn.remove()
        return image.getvalue()


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    caption: str = ""


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Notice:
    """A statement that the reader must not miss, such as a verdict or a warning."""

    headline: str
    text: str = ""


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Link:
    """A table's cell that leads to a file beside the page."""

    text: str
    target: str


@dataclass(frozen=True)
class Folded:
    """What opens on a click."""

    title: str
    blocks: Sequence["Block"]
    is_open: bool = False


Block = str | Panels | Table | Bullets | Notice | Code | Folded


@dataclass(frozen=True)
class Section:
    """A heading and its content. A plain string is a paragraph. All text is escaped."""

    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True, repr=False)
class Report:
    """A report that was written, and the contents of its summary.json."""

    path: Path
    summary: dict[str, Any]

    def __repr__(self) -> str:
        return "\n".join([*(f"- {finding}" for finding in self.findings), f"Report: {self.path}"])

    def _repr_html_(self) -> str:
        page = html.escape(self.path.read_text(encoding="utf-8"))
        return f'<iframe sandbox style="width: 100%; height: 80vh" srcdoc="{page}"></iframe>'

    @property
    def findings(self) -> list[str]:
        return list(self.summary["findings"])

    @property
    def json(self) -> str:
        return to_json(self.summary)


def _figures_in(blocks: Iterable[Block]) -> Iterator[Panels]:
    for block in blocks:
        if isinstance(block, Panels):
            yield block
        elif isinstance(block, Folded):
            yield from _figures_in(block.blocks)


def render(title: str, sections: Sequence[Section], subtitle: str = "") -> str:
    figures = _figures_in(block for section in sections for block in section.blocks)
    by_work = sorted(figures, key=lambda figure: -len(figure.draw))
    images = dict(zip(map(id, by_work), results_of([each.image for each in by_work]), strict=True))
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("poise.report", "."), autoescape=True, trim_blocks=True
    )
    environment.filters["image"] = lambda figure: base64.b64encode(images[id(figure)]).decode()
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters["cell"] = cell
    return environment.get_template("page.html").render(
        title=title, subtitle=subtitle, sections=sections, version=__version__
    )


def cell(value: object) -> str:
    """A value as a table shows it: counts in full, measurements to three or four figures."""
    value = jsonable(value)
    if value is None:
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int) or (isinstance(value, float) and 1000 <= abs(value) < 1e12):
        return f"{value:,.0f}"
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def jsonable(value: Any) -> Any:
    """A result in JSON's own types. NaN and infinity, which JSON lacks, become null."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value


def to_json(summary: Any) -> str:
    return json.dumps(jsonable(summary), indent=2)


def write_report(
    folder: StrPath,
    title: str,
    sections: Sequence[Section],
    summary: Any,
    subtitle: str = "",
    *,
    owner: Owner = "analysis",
    table: bytes | None = None,
) -> Path:
    """Write `summary.json`, `report.html` and any `table.csv`, and return the report's path."""
    outputs, page = Outputs(folder, owner), render(title, sections, subtitle)
    files = {SUMMARY_NAME: to_json(summary).encode(), PAGE_NAME: page.encode(errors="replace")}
    if table is None:
        outputs.write(files)
        outputs.discard(TABLE_NAME)  # it went with the report before
    else:
        outputs.write({TABLE_NAME: table} | files)
    return Path(folder, PAGE_NAME)
