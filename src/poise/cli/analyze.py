"""`poise analyze`."""

import sys
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from poise.cli.flags import Switch, flags_for, given
from poise.cli.results import plain_name, printable, report_folder, show_bullets, show_table
from poise.core.errors import InputError, MissingExtraError
from poise.core.outputs import TABLE_NAME, Outputs
from poise.readers import finding, is_recording, layouts
from poise.readers.hints import Hints
from poise.running.folders import is_run

if TYPE_CHECKING:
    from poise.report.comparison import Entry
    from poise.report.recordings import Analysed, Source

    HintFlags = Any
else:
    HintFlags = flags_for(Hints, "If the file is ambiguous")

_PART, _STATE, _AVALANCHES, _SIGNALS = (
    Parameter(group=name)
    for name in ("Part of the data", "Regime and verdict", "Avalanches", "Signals")
)


@dataclass(frozen=True)
class _Settings:
    hints: Hints
    of_analysis: dict[str, Any]


def _expanded(path: Path) -> list[Path]:
    """A recording or a run, or else those directly inside a folder."""
    if not path.is_dir() or is_recording(path) or is_run(path):
        return [path]
    if not (inside := finding.inside(path, is_run)):
        raise InputError(f"{path} is no run folder, and holds no recording.")
    return inside


def _analyse(name: str, source: "Source", settings: _Settings) -> "Analysed":
    from poise.report.recordings import analyse

    return analyse(name, source, **settings.of_analysis)


def _one(found: "Analysed", folder: Path | None, json: bool) -> None:
    from poise.analysis.verdict import MEANINGS as VERDICTS
    from poise.report.page import to_json, write_report
    from poise.report.recordings import SUBTITLE

    summary = found.summary()
    report = folder and write_report(folder, found.name, found.sections(), summary, SUBTITLE)
    if json:
        print(to_json(summary))
        return
    verdict = found.assessment.verdict
    print(printable(f"{found.name}: {found.assessment.headline}"))
    show_bullets([found.assessment.meaning, *found.assessment.regime_reasons])
    print(f"\nVerdict: {verdict}")
    show_bullets([VERDICTS[verdict], *found.assessment.reasons])
    print("\n" + textwrap.fill(printable(" ".join(found.notes)), 100))
    print(f"\nReport: {report}")


def _entries(label: str, sources: dict[str, "Source"], settings: _Settings) -> Iterator["Entry"]:
    from poise.report.comparison import Entry

    for well, source in sources.items():
        name = f"{label} {well}".strip()
        try:
            found = _analyse(name, source, settings)
        except InputError as error:
            yield _failed(name, f"{name}: {error}")
        else:
            yield Entry(found.summary(), found.assessment.avalanches)


def _failed(name: str, message: str) -> "Entry":
    from poise.report.comparison import Entry

    return Entry({"name": name, "regime": None, "verdict": None, "reasons": [message]})


def _of_files(paths: Sequence[Path], settings: _Settings) -> Iterator["Entry"]:
    """One file at a time. One that cannot be read gets a row that says why."""
    from poise.report.recordings import networks

    unique = len({path.resolve().name for path in paths}) == len(paths)
    for number, path in enumerate(paths, 1):
        label = path.resolve().name if unique else str(path)
        if sys.stderr.isatty():
            print(printable(f"{number} of {len(paths)}: {label}"), file=sys.stderr)
        try:
            yield from _entries(label, networks(path, settings.hints), settings)
        except (InputError, MissingExtraError) as error:
            yield _failed(label, str(error))


def _several(title: str, pending: Iterator["Entry"], folder: Path | None, json: bool) -> None:
    from poise.report import comparison
    from poise.report.page import to_json

    if folder:
        Outputs(folder, "analysis").check(TABLE_NAME)
    entries = list(pending)
    failures = [entry.summary["reasons"][0] for entry in entries if not entry.summary["verdict"]]
    if len(failures) < len(entries):
        report = folder and comparison.write_comparison(folder, title, entries)
        if json:
            print(to_json(comparison.summary(entries)))
        elif report:
            show_table(comparison.overview(entries))
            print(f"\nReport: {report}\nTable: {report.with_name(TABLE_NAME)}")
    if failures:
        opening = f"{len(failures)} of {len(entries)} recordings could not be analysed."
        raise InputError("\n".join([opening, *failures]))


def analyze(
    paths: Annotated[list[Path], Parameter(name="FILE|DIR")],
    /,
    *,
    start: Annotated[str | None, _PART] = None,
    stop: Annotated[str | None, _PART] = None,
    units: Annotated[list[str] | None, _PART, Parameter(consume_multiple=True, negative=())] = None,
    keep_silences: Annotated[Switch, _PART] = False,
    step: Annotated[str | None, _STATE] = None,
    drift: Annotated[str | None, _STATE] = None,
    max_lag: Annotated[str | None, _STATE] = None,
    bin_width: Annotated[str | None, _AVALANCHES] = None,
    threshold: Annotated[float | None, _AVALANCHES] = None,
    size_range: Annotated[tuple[float, float] | None, _AVALANCHES] = None,
    duration_range: Annotated[tuple[float, float] | None, _AVALANCHES] = None,
    event_threshold: Annotated[float | None, _SIGNALS] = None,
    band: Annotated[str | None, _SIGNALS] = None,
    out: Path | None = None,
    json: Switch = False,
    hints: HintFlags = None,
) -> None:
    """Find the state of a recording or a run, and whether it is critical. Several give one table.

    Times are in seconds, or have a unit, as in 4ms. Where the data know no unit, they are in bins.

    Parameters
    ----------
    paths
        Spikes, counts or signals in CSV, TSV, xlsx, NPY, NPZ, MATLAB or HDF5 files; run folders;
        or folders of them.
        Named layouts: LAYOUTS.
    start
        Where to begin, on the file's clock.
    stop
        Where to end, on the file's clock.
    units
        The names of the units to keep, with spaces or commas between them.
    keep_silences
        Take even a silence far longer than any other as observed.
    step
        The time that spikes take to cause spikes. By default 4ms, or one bin of unknown length.
    drift
        Slower changes of rate are removed from the correlations. By default 60s.
    max_lag
        The greatest lag of the multistep regression. By default three of its timescales.
    bin_width
        The bin in which avalanches are found; counts are merged to reach it. By default the mean
        interval between spikes, or the counts' own bin.
    threshold
        An avalanche lasts while the activity per bin is above this. By default, from the data.
    size_range
        The least and the greatest size to fit. By default they are searched for.
    duration_range
        The same for durations, in bins.
    event_threshold
        An event is an excursion beyond so many standard deviations. By default 3.
    band
        The filter before events are found, in Hz, or "none". By default 1-40 from a rate of 100.
    out
        The folder for report.html and summary.json. By default a new one here.
    json
        Print the numbers as JSON, and write a report only with --out.
    """
    from poise.report.recordings import networks

    of_analysis = {
        "start": start,
        "stop": stop,
        "units": units and [name.strip() for each in units for name in each.split(",") if name],
        "find_gaps": not keep_silences,
        "step": step,
        "drift": drift,
        "max_lag": max_lag,
        "bin_width": bin_width,
        "threshold": threshold,
        "size_range": size_range,
        "duration_range": duration_range,
        "event_threshold": event_threshold,
        "band": band,
    }
    settings = _Settings(Hints(**given(hints)), of_analysis)
    files = finding.once_each(file for path in paths for file in _expanded(path))
    stem = plain_name(paths[0]) if len(paths) == 1 else "comparison"
    folder = report_folder(out, json, f"{stem}-report")
    if len(files) > 1:
        return _several("Comparison", _of_files(files, settings), folder, json)
    name, sources = files[0].resolve().name, networks(files[0], settings.hints)
    if len(sources) > 1:
        return _several(name, _entries("", sources, settings), folder, json)
    ((well, source),) = sources.items()
    return _one(_analyse(f"{name} {well}".strip(), source, settings), folder, json)


analyze.__doc__ = str(analyze.__doc__).replace(
    "LAYOUTS", "; ".join(each.name for each in layouts.declared())
)
