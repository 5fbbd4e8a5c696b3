"""`poise analyze` on several recordings, wells, epochs or windows."""

import contextlib
import sys
import tempfile
from collections.abc import Sequence
from typing import Any

from poise.analysis import Avalanches
from poise.core.errors import InputError
from poise.report.comparison import Entry
from poise.report.page import Block, Panels
from poise.report.recordings import Time
from poise.running.folders import is_run
from poise.studies import options, parts
from poise.studies.design import BURSTING, Design
from poise.studies.figures import panels
from poise.studies.parts import Request
from poise.studies.rows import OnTheRunner, Plan, Row, failed, in_this_process, measured
from poise.studies.shared import Shared, choose

_MOST_WITHOUT_WORKERS = 12


def _entry(label: str, row: Row) -> Entry:
    labels, summary = row.labels, row.summary
    window = [f"from {round(labels['window_start'], 2):.8g}"] if "window_start" in labels else []
    name = " ".join(filter(None, [label, labels.get("well"), labels.get("epoch"), *window]))
    if not summary["verdict"] and labels:
        summary = failed(f"{name}: {summary['reasons'][0]}")
    found = (
        Avalanches(**row.arrays, start=row.arrays["size"][:0], threshold=0) if row.arrays else None
    )
    return Entry({**summary, **labels, "name": name, "recording": label}, found)


def figures_of(entries: Sequence[Entry]) -> list[Block]:
    """Every measure over time, or by epoch. Other batches have no order to draw."""
    import pandas as pd

    table = pd.DataFrame([{**each.summary, **each.summary.get("measures", {})} for each in entries])
    if not {"window_start", "epoch"} & {*table}:
        return []
    named = table.reindex(columns=["recording", "well"]).astype("string").fillna("")
    table["network"] = (named["recording"] + " " + named["well"]).str.strip()
    by, along = "epoch" if "epoch" in table else "network", None
    in_seconds = bool(table["bin_width"].notna().any())
    if "window_start" in table:
        along = f"Middle of the window ({'s' if in_seconds else 'steps'})"
        table[along] = (table["window_start"] + table["window_stop"]) / 2
    drawn = panels(Design(table, by, along, "network"), in_seconds)
    drawn.pop(BURSTING, None)
    return [
        Panels(
            "A missing point is a measure that the data do not allow.",
            [*drawn.values()],
            height=2.3,
        )
    ]


def analyse_alike(
    requests: Sequence[Request], window: Time | None, every: Time | None, **settings: Any
) -> tuple[list[Entry], Shared]:
    """A file that cannot be read gets an entry that says why."""
    options.check_windows(window, every)
    given, of_each = options.split(settings)
    with contextlib.ExitStack() as stack:
        stack.callback(parts.forget)
        each = in_this_process(requests)
        # A worker would not know the user's own models.
        if len(requests) > _MOST_WITHOUT_WORKERS and not any(is_run(r.path) for r in requests):
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            each = OnTheRunner(requests, folder, progress=sys.stderr.isatty())
        shared = choose(each, given, Shared(), of_each)
        results = each(measured, plan=Plan(shared, of_each, given, window, every, summaries=True))
    names = [request.path.resolve().name for request in requests]
    if len(set(names)) < len(names):
        names = [str(request.path) for request in requests]
    entries = []
    for name, rows in zip(names, results, strict=True):
        if isinstance(rows, InputError):
            if len(requests) == 1:
                raise rows
            rows = [Row({}, failed(rows))]
        entries += [_entry(name if len(requests) > 1 else "", row) for row in rows]
    return entries, shared
