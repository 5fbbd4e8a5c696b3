"""`poise analyze`."""

import math
import re
import sys
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from poise.cli.flags import Switch
from poise.cli.results import plain_name, printable, report_folder, show
from poise.errors import InputError, MissingExtraError
from poise.readers import Counts, Spikes, is_recording, read_recording
from poise.readers.data import PER_SECOND, Hints

if TYPE_CHECKING:
    from poise.analysis import Assessment
    from poise.report.comparison import Entry


@dataclass(frozen=True)
class _Settings:
    hints: Hints
    bin_width: float | None
    threshold: float | None


def _seconds(text: str | None) -> float | None:
    """A length of time such as 0.004 or 4ms, in seconds."""
    if text is None:
        return None
    found = re.fullmatch(rf"(\d*\.?\d+(?:e[-+]?\d+)?) ?({'|'.join(PER_SECOND)})?", text.lower())
    if not found or not 0 < float(found[1]) < math.inf:
        raise InputError(f"--bin-width must be a time above 0, such as 0.004 or 4ms, not {text!r}.")
    return float(found[1]) / PER_SECOND[found[2] or "s"]


def _is_run(path: Path) -> bool:
    if not path.is_dir():
        return False
    from poise.runfile import is_run

    return is_run(path)


def _expanded(path: Path) -> list[Path]:
    """A recording or a run, or else those directly inside a folder."""
    if not path.is_dir() or is_recording(path) or _is_run(path):
        return [path]
    visible = sorted(each for each in path.iterdir() if not each.name.startswith((".", "~$")))
    inside = [each for each in visible if is_recording(each) or _is_run(each)]
    if not inside:
        raise InputError(f"{path} is no run folder and no Phy folder, and holds no recording.")
    return inside


def _networks(path: Path, hints: Hints) -> dict[str, Spikes | Counts | Path]:
    """What there is to assess: a plate's wells by name, or one nameless recording or run."""
    if _is_run(path):
        return {"": path}
    recording = read_recording(path, **vars(hints))
    wells = recording.wells() if isinstance(recording, Spikes) else {}
    return {**wells} or {(hints.well or "").upper(): recording}


def _assess(
    source: Spikes | Counts | Path, settings: _Settings
) -> tuple["Assessment", dict[str, Any]]:
    """The assessment, and what the summary says about its source."""
    from poise.analysis import assess, assess_spikes

    width, threshold = settings.bin_width, settings.threshold
    if isinstance(source, Path):
        from poise.report.runs import assess_run
        from poise.runfile import load

        if width:
            raise InputError("--bin-width does not apply to a run, whose bins are its steps.")
        return assess_run(load(source), threshold=threshold), {}
    if isinstance(source, Counts):
        counts = source.rebinned(width) if width else source
        found = assess(counts.activity, threshold=threshold, bin_width=counts.bin_width)
        return found, {"reading": counts.notes}
    facts = {
        "units": source.unit_names.size,
        "spikes": source.times.size,
        "seconds": float(source.times[-1] - source.times[0]),
        "reading": source.notes,
    }
    return assess_spikes(
        source.times, source.unit_index, bin_width=width, threshold=threshold
    ), facts


def _one(
    name: str, source: Spikes | Counts | Path, settings: _Settings, folder: Path | None, json: bool
) -> None:
    assessment, facts = _assess(source, settings)

    from poise.report import criticality
    from poise.report.page import Bullets, Section, to_json, write_report

    summary = {"name": name} | criticality.summary(assessment) | facts
    notes = list(facts.get("reading", ()))
    if "spikes" in facts:
        notes.insert(
            0, "{spikes:,} spikes of {units:,} unit(s) in {seconds:,.1f} s.".format(**facts)
        )
    if json:
        print(to_json(summary))
    else:
        print(printable(f"{name}: {assessment.verdict}"))
        for reason in assessment.reasons:
            print(textwrap.fill(reason, 100, initial_indent="- ", subsequent_indent="  "))
        if notes:
            print("\n" + textwrap.fill(printable(" ".join(notes)), 100))
    if folder:
        reading = [Section("How the file was read", [Bullets(notes)])] if notes else []
        sections = criticality.sections(assessment) + reading
        report = write_report(folder, name, sections, summary, "Is it critical?")
        if not json:
            print(f"\nReport: {report}")


def _entries(
    label: str, networks: dict[str, Spikes | Counts | Path], settings: _Settings
) -> Iterator["Entry"]:
    from poise.report import criticality
    from poise.report.comparison import Entry

    for well, source in networks.items():
        name = f"{label} {well}".strip()
        try:
            assessment, facts = _assess(source, settings)
        except InputError as error:
            yield _failed(name, f"{name}: {error}")
        else:
            yield Entry(
                {"name": name} | criticality.summary(assessment) | facts, assessment.avalanches
            )


def _failed(name: str, message: str) -> "Entry":
    from poise.report.comparison import Entry

    return Entry({"name": name, "verdict": None, "reasons": [message]})


def _of_files(paths: Sequence[Path], settings: _Settings) -> Iterator["Entry"]:
    """One file at a time. One that cannot be read gets a row that says why."""
    unique = len({path.resolve().name for path in paths}) == len(paths)
    for number, path in enumerate(paths, 1):
        label = path.resolve().name if unique else str(path)
        if sys.stderr.isatty():
            print(printable(f"{number} of {len(paths)}: {label}"), file=sys.stderr)
        try:
            yield from _entries(label, _networks(path, settings.hints), settings)
        except (InputError, MissingExtraError) as error:
            yield _failed(label, str(error))


def _several(title: str, entries: Sequence["Entry"], folder: Path | None, json: bool) -> None:
    from poise.report import comparison
    from poise.report.page import to_json

    failures = [entry.summary["reasons"][0] for entry in entries if not entry.summary["verdict"]]
    if len(failures) < len(entries):
        if json:
            print(to_json(comparison.summary(entries)))
        else:
            show(comparison.overview(entries))
        if folder:
            report = comparison.write_comparison(folder, title, entries)
            if not json:
                print(f"\nReport: {report}\nTable: {report.with_name(comparison.TABLE_NAME)}")
    if failures:
        opening = f"{len(failures)} of {len(entries)} recordings could not be analysed."
        raise InputError("\n".join([opening, *failures]))


def analyze(
    paths: Annotated[list[Path], Parameter(name="FILE|DIR")],
    /,
    *,
    bin_width: str | None = None,
    threshold: float | None = None,
    out: Path | None = None,
    json: Switch = False,
    hints: Annotated[Hints | None, Parameter(name="*", group="If the file is ambiguous")] = None,
) -> None:
    """Test whether a recording or a run is critical. Several, or a plate, give one table.

    Parameters
    ----------
    paths
        CSV, TSV, xlsx, NPY, NPZ, MATLAB, HDF5 or NWB files, Phy or run folders, or folders of them.
    bin_width
        In seconds, or with a unit, as in 4ms. By default the mean interval between spikes.
    threshold
        An avalanche lasts while the activity per bin is above this. By default, from the data.
    out
        The folder for report.html and summary.json. By default a new one here.
    json
        Print the numbers as JSON, and write a report only with --out.
    """
    settings = _Settings(hints or Hints(), _seconds(bin_width), threshold)
    files = [file for path in paths for file in _expanded(path)]
    stem = plain_name(paths[0]) if len(paths) == 1 else "comparison"
    folder = report_folder(out, json, f"{stem}-report")
    if len(files) > 1:
        return _several("Comparison", list(_of_files(files, settings)), folder, json)
    name, networks = files[0].resolve().name, _networks(files[0], settings.hints)
    if len(networks) > 1:
        return _several(name, list(_entries("", networks, settings)), folder, json)
    ((well, source),) = networks.items()
    return _one(f"{name} {well}".strip(), source, settings, folder, json)
