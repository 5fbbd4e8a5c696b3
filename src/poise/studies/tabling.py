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


def tidy(
    sheet: Sheet, requests: Sequence[Request | None], results: Sequence[list[Row]]
) -> "pd.DataFrame":
    """Columns that begin with _ serve the report."""
    import pandas as pd

    found = {label for rows in results for row in rows for label in row.labels}
    labels = [name for name in LABELS if name in found]
    well = sheet.find("well")
    names = column_names(sheet, [name for name in labels if not (name == "well" and well)])
    own = pd.DataFrame({new: sheet.values(name) for name, new in names.items()}).to_dict("records")
    records = []
    for number, (cells, request, rows) in enumerate(zip(own, requests, results, strict=True)):
        for row in rows:
            summary, record = row.summary, dict[Any, Any](cells)
            record |= {
                well if name == "well" and well else name: row.labels.get(name)
                for name in labels
                if name in row.labels or name != "well" or not well
            }
            record |= {"name": name_of(request, row) if request else f"Row {number + 1}"}
            record |= {name: summary[name] for name in ("regime", "verdict")}
            record |= {name: summary.get(key) for name, key in _FACTS.items()}
            record |= {name: summary.get("measures", {}).get(name) for name in measures.columns()}
            has_page = request and row.page is not None
            record["report"] = f"{PAGES}/{page_of(request, row)}" if request and has_page else None
            record["error"] = None if summary["verdict"] else summary["reasons"][0]
            record["_part"], record["_headline"] = (
                f"{number} {record['name']}",
                str(summary.get("headline")).partition(",")[0],
            )
            record["_source"] = (
                f"{request and request.path} {row.labels.get('well') or (request and request.well)}"
            )
            records.append(record)
    table = pd.DataFrame(records)
    numbers = [*_FACTS, *measures.columns()]
    return table.astype(dict.fromkeys(numbers, float))
