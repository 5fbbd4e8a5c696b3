"""A study's tidy table: the sheet's columns, and poise's beside them."""

import hashlib
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from poise.report import measures
from poise.studies.parts import Request
from poise.studies.rows import Row
from poise.studies.sheet import Sheet

if TYPE_CHECKING:
    import pandas as pd

PAGES = "recordings"
LABELS = ("well", "epoch", "window_start", "window_stop")
_FACTS = {
    "units": "units",
    "spikes": "spikes",
    "length": "length",
    "rate": "rate",
    "bin_width_s": "bin_width",
}


def column_names(sheet: Sheet, labels: Sequence[str]) -> dict[str, str]:
    """In the table. One that poise has too gets `sheet_` before it."""
    taken = {"name", "regime", "verdict", "error", "report", *_FACTS, *measures.columns(), *labels}
    return {
        name: f"sheet_{name}" if name in taken or name[:1] == "_" else name
        for name in map(str, sheet.cells)
    }


def name_of(request: Request, row: Row) -> str:
    stretch = [
        f"{word} {time}"
        for word, time in (("from", request.start), ("to", request.stop))
        if time is not None
    ]
    own = (request.hints.get("variable"), row.labels.get("well"), row.labels.get("epoch"))
    return " ".join(filter(None, (request.path.name, *own, *stretch)))


def page_of(request: Request, row: Row) -> str:
    """A file name that stays the same when rows are added or moved."""
    name = name_of(request, row)
    unique = hashlib.sha256(f"{request.path} {name}".encode(errors="replace")).hexdigest()[:6]
    return f"{re.sub(r'[^A-Za-z0-9_-]+', '-', name)[:80].strip('-')}-{unique}.html"


def _of_row(number: int, request: Request | None, row: Row) -> dict[str, Any]:
    """Names that begin with _ serve the report."""
    summary, name = row.summary, name_of(request, row) if request else f"Row {number + 1}"
    well = row.labels.get("well") or (request and not summary["verdict"] and request.well)
    return {
        "name": name,
        "regime": summary["regime"],
        "verdict": summary["verdict"],
        **{column: summary.get(key) for column, key in _FACTS.items()},
        **{column: summary.get("measures", {}).get(column) for column in measures.columns()},
        "report": f"{PAGES}/{page_of(request, row)}" if request and row.page is not None else None,
        "error": None if summary["verdict"] else summary["reasons"][0],
        "_part": f"{number} {name}",
        "_headline": summary.get("headline", "").partition(",")[0],
        "_file": str(request.path.resolve()) if request else name,
        "_well": well or "",
        "_data": f"{request.path.resolve()} {name} {well}" if request else name,
    }


def tidy(
    sheet: Sheet, requests: Sequence[Request | None], results: Sequence[list[Row]]
) -> "pd.DataFrame":
    import pandas as pd

    found = {label for rows in results for row in rows for label in row.labels}
    labels = {name: name for name in LABELS if name in found}
    names = column_names(sheet, [name for name in labels if name != "well"])
    if "well" in labels:  # which fills the sheet's own column, if it has one
        labels["well"] = sheet.find("well") or "well"
    own = pd.DataFrame({new: sheet.values(name) for name, new in names.items()}).to_dict("records")
    records = [
        dict.fromkeys([*cells, *labels.values()])
        | cells
        | {labels[name]: value for name, value in row.labels.items()}
        | _of_row(number, request, row)
        for number, (cells, request, rows) in enumerate(zip(own, requests, results, strict=True))
        for row in rows
    ]
    return pd.DataFrame(records).astype(dict.fromkeys([*_FACTS, *measures.columns()], float))


def is_in_seconds(table: "pd.DataFrame") -> bool:
    return bool(table["bin_width_s"].notna().any())


def for_users(table: "pd.DataFrame") -> "pd.DataFrame":
    return table[[name for name in table if not str(name).startswith("_")]]
