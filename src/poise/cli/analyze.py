"""`poise analyze`."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from poise.cli.flags import Switch, given
from poise.cli.results import bullets, plain_name, printable, report_folder, show_table
from poise.cli.settings import PART, HintFlags, Settings
from poise.cli.streams import print_result
from poise.core.errors import InputError
from poise.core.outputs import TABLE_NAME, Outputs
from poise.readers import finding, layouts
from poise.readers.hints import Hints

if TYPE_CHECKING:
    from poise.report.recordings import Analysed

_FOR_SEVERAL = ("epochs", "window", "every", "match_units", "match_length")


def _one(found: "Analysed", folder: Path | None, json: bool) -> None:
    from poise.analysis.verdict import MEANINGS as VERDICTS
    from poise.report.page import to_json, write_report
    from poise.report.recordings import SUBTITLE

    summary = found.summary()
    report = folder and write_report(folder, found.name, found.sections(), summary, SUBTITLE)
    if json:
        print_result(to_json(summary))
        return
    verdict = found.assessment.verdict
    print(printable(f"{found.name}: {found.assessment.headline}"))
    print(
        bullets([*summary["warnings"], found.assessment.meaning, *found.assessment.regime_reasons])
    )
    print(f"\nVerdict: {verdict}")
    print(bullets([VERDICTS[verdict], *found.assessment.reasons]))
    print("\n" + textwrap.fill(printable(" ".join(found.notes)), 100))
    print(f"\nReport: {report}")


def _several(
    files: list[Path],
    hints: dict[str, Any],
    settings: dict[str, Any],
    folder: Path | None,
    json: bool,
) -> None:
    from poise.report import comparison
    from poise.report.page import to_json
    from poise.studies import batch, options
    from poise.studies.parts import Request, checksum

    if folder:
        Outputs(folder, "analysis").check(TABLE_NAME)
    part = {name: settings.pop(name) for name in ("start", "stop", "units")}
    epochs = options.epochs_in(settings.pop("epochs"))
    requests = [
        Request(file, hints, epochs=epochs, content=checksum(file), **part) for file in files
    ]
    entries, shared = batch.analyse_alike(requests, **settings)
    failures = [entry.summary["reasons"][0] for entry in entries if not entry.summary["verdict"]]
    if len(failures) < len(entries):
        title = "Comparison" if len(files) > 1 else files[0].resolve().name
        report = folder and comparison.write_comparison(
            folder, title, entries, shared, batch.figures_of(entries)
        )
        if json:
            print_result(to_json(comparison.summary(entries, shared)))
        elif report:
            show_table(comparison.overview(entries))
            print(f"\n{shared}\n\nReport: {report}\nTable: {report.with_name(TABLE_NAME)}")
    if failures:
        opening = f"{len(failures)} of {len(entries)} recordings could not be analysed."
        raise InputError("\n".join([opening, *failures]))


def analyze(
    paths: Annotated[list[Path], Parameter(name="FILE|DIR")],
    /,
    *,
    units: Annotated[list[str] | None, PART, Parameter(consume_multiple=True, negative=())] = None,
    out: Path | None = None,
    json: Switch = False,
    settings: Settings | None = None,
    hints: HintFlags = None,
) -> None:
    """Find the state of a recording or a run, and whether it is critical. Several give one table.

    Times are in seconds, or have a unit, as in 4ms. Where the data know no unit, they are in bins.

    Parameters
    ----------
    paths
        Spikes, counts or signals in CSV, TSV, xlsx, NPY, NPZ, MATLAB or HDF5 files; run folders;
        or folders of them. Named layouts: LAYOUTS.
    units
        The names of the units to keep, with spaces or commas between them.
    out
        The folder for report.html and summary.json. By default a new one here.
    json
        Print the numbers as JSON, and write a report only with --out.
    """
    from poise.report.recordings import analyse, networks, recordings_at

    chosen = (settings or Settings()).keywords()
    chosen["units"] = units and [name.strip() for each in units for name in each.split(",") if name]
    files = finding.once_each(file for path in paths for file in recordings_at(path))
    stem = plain_name(paths[0]) if len(paths) == 1 else "comparison"
    folder = report_folder(out, json, f"{stem}-report")
    is_alone = len(files) == 1 and all(chosen[name] is None for name in _FOR_SEVERAL)
    if not is_alone or len(sources := networks(files[0], Hints(**given(hints)))) > 1:
        return _several(files, given(hints), chosen, folder, json)
    ((well, source),) = sources.items()
    own = {name: value for name, value in chosen.items() if name not in _FOR_SEVERAL}
    return _one(analyse(f"{files[0].resolve().name} {well}".strip(), source, **own), folder, json)


analyze.__doc__ = str(analyze.__doc__).replace(
    "LAYOUTS", "; ".join(each.name for each in layouts.declared())
)
