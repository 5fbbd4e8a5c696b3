"""Analysing the parts of one request, and doing so for many."""

import functools
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from poise.core.errors import InputError, MissingExtraError
from poise.core.files import StrPath
from poise.data import Data
from poise.report.page import jsonable, render
from poise.report.recordings import SUBTITLE, Analysed, Time, analyse
from poise.report.summary import answer
from poise.studies.parts import Part, Request, active_units, parts, windows
from poise.studies.shared import Shared
from poise.sweeps import Job, Results, run_jobs

_OF_THE_USER = ("InputError: ", "MissingExtraError: ")


@dataclass(frozen=True)
class Plan:
    shared: Shared
    settings: dict[str, Any]
    """Those of `assess` that are not `shared`."""
    given: dict[str, Any]
    """Those of `shared` that the user gave. They hold even for a run, which has its model's."""
    window: Time | None = None
    every: Time | None = None
    pages: bool = False
    """Whether each part gets its own report."""
    summaries: bool = False
    """Whether a row holds all the numbers of such a report."""


@dataclass
class Row:
    labels: dict[str, Any]
    """Its well, epoch and window."""
    summary: dict[str, Any]
    page: int | None = None
    """The number of its part's report, among those of its request."""
    arrays: dict[str, Any] = field(default_factory=dict)


def failed(message: object) -> dict[str, Any]:
    return {"regime": None, "verdict": None, "reasons": [str(message)]}


def _summary(found: Analysed, whole: bool) -> dict[str, Any]:
    assessment = found.assessment
    data, total = assessment.data, float(assessment.counts.values.sum())
    units = active_units(data).size
    brief = {
        **answer(assessment),
        "steps": assessment.counts.values.size,
        "bin_width": assessment.bin_width,
        "length": data.duration,
        "rate": total / exposure if (exposure := data.duration * units) else None,
    }
    facts = found.facts | (
        {"units": units} if "units" in found.facts and not assessment.signal else {}
    )
    return dict(jsonable((found.summary() if whole else {}) | brief | facts))


def _of_part(request: Request, part: Part, plan: Plan) -> Iterator[tuple[Row, bytes | None]]:
    if isinstance(source := part.source, InputError):
        raise source
    named = (request.path.name, request.hints.get("variable"), *part.labels.values())
    name, settings = " ".join(filter(None, named)), dict(plan.settings)
    settings |= {name: value for name, value in plan.given.items() if "match" not in name}
    if isinstance(source, Data):
        settings |= plan.shared.for_data(source)
    else:
        settings |= {"start": request.start, "stop": request.stop, "units": request.units}
    whole = analyse(name, source, **settings) if plan.pages or not plan.window else None
    page = (
        render(name, whole.sections(), SUBTITLE).encode(errors="replace")
        if whole and plan.pages
        else None
    )
    if whole and not plan.window:
        found = whole.assessment.avalanches
        arrays = {"size": found.size, "duration": found.duration} if plan.summaries else {}
        yield Row(part.labels, _summary(whole, plan.summaries), arrays=arrays), page
        return
    of_window: dict[str, Any] = settings | {"find_gaps": False}
    for data in windows(source, plan.window or 0, plan.every, settings.get("find_gaps", True)):
        labels = part.labels | {"window_start": data.start, "window_stop": data.stop}
        try:
            summary = _summary(analyse(name, data, **of_window), False)
        except InputError as error:
            summary = failed(error)
        yield Row(labels, summary), page


def measured(request: Request, plan: Plan) -> tuple[list[Row], list[bytes]]:
    """A row for each part or window, and the parts' reports."""
    rows, pages = [], list[bytes]()
    for part in parts(request, plan.shared.matching, plan.settings.get("find_gaps", True)):
        try:
            for row, page in _of_part(request, part, plan):
                if page and (not pages or pages[-1] is not page):
                    pages.append(page)
                row.page = len(pages) - 1 if page else None
                rows.append(row)
        except InputError as error:
            rows.append(Row(part.labels, failed(error)))
    return rows, pages


def _as_job(function: Callable[..., Any], request: Request, **arguments: Any) -> dict[str, Any]:
    """The runner stores text and arrays."""
    result, arrays = function(request, **arguments), dict[str, Any]()
    if function is measured:
        result, pages = result
        arrays = {f"page{n}": np.frombuffer(page, np.uint8) for n, page in enumerate(pages)}
        for number, row in enumerate(result):
            arrays |= {f"{name}{number}": values for name, values in row.arrays.items()}
            row.arrays = dict.fromkeys(row.arrays)
    return {"result": json.dumps(jsonable(result)), **arrays}


def in_this_process(requests: Sequence[Request]) -> Callable[..., list[Any]]:
    """For a few files, which are done before workers would have started."""

    def attempt(function: Callable[..., Any], arguments: dict[str, Any], request: Request) -> Any:
        try:
            result = function(request, **arguments)
        except (InputError, MissingExtraError) as error:
            return InputError(str(error))
        return result[0] if function is measured else result

    return lambda function, **arguments: [attempt(function, arguments, each) for each in requests]


class OnTheRunner:
    """Each call is a job for each request, and is stored in a folder."""

    def __init__(self, requests: Sequence[Request], folder: StrPath, **where: Any) -> None:
        self._requests, self._folder, self._where = requests, Path(folder), where
        self.last: Results

    def __call__(self, function: Callable[..., Any], **arguments: Any) -> list[Any]:
        jobs = [
            Job(
                _as_job, {"function": function, "request": request, **arguments}, {"number": number}
            )
            for number, request in enumerate(self._requests)
        ]
        self.last = run_jobs(jobs, self._folder, **self._where)
        stored = self.last.table.to_dict("records")
        return [self._result(function, number, row) for number, row in enumerate(stored)]

    def _result(self, function: Callable[..., Any], number: int, stored: dict[Any, Any]) -> Any:
        if isinstance(error := stored.get("error"), str):
            return InputError(functools.reduce(str.removeprefix, _OF_THE_USER, error))
        if function is not measured:
            return json.loads(stored["result"])
        rows = [Row(**each) for each in json.loads(stored["result"])]
        for place, row in enumerate(rows):
            row.arrays = {name: self.last.array(number, f"{name}{place}") for name in row.arrays}
        return rows

    def page(self, number: int, page: int) -> bytes:
        return self.last.array(number, f"page{page}").tobytes()
