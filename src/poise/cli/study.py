"""`poise study`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from poise.cli.flags import Switch, given
from poise.cli.results import plain_name, report_text
from poise.cli.settings import HintFlags, Settings
from poise.cli.streams import print_result
from poise.cli.sweep import Where


def study(
    sheet: Path,
    /,
    *,
    by: str | None = None,
    along: str | None = None,
    subject: str | None = None,
    afresh: Switch = False,
    reports: Annotated[bool, Parameter(negative="--no-reports")] = True,
    figures: Literal["pdf", "svg"] = "pdf",
    where: Where | None = None,
    settings: Settings | None = None,
    hints: HintFlags = None,
) -> None:
    """Analyse the recordings in a sheet alike, and compare them by group and along an axis.

    Parameters
    ----------
    sheet
        A CSV or xlsx file with a column "file", and any of your own. The columns well, variable,
        start, stop, epochs, data_bin, time_unit and sampling_rate say what to read.
    by
        The column that names each row's group.
    along
        The column of an axis, such as age or dose.
    subject
        The column that names each row's animal or culture. By default one so called, or the file.
    afresh
        Choose the bin and the ranges anew, and do not keep the folder's.
    reports
        Write each recording's own report, which takes most of the time.
    figures
        The format of the files in the folder "figures".
    """
    from poise import studies

    where = where or Where()
    found = studies.study(
        sheet,
        out=where.out or Path("runs", f"study-{plain_name(sheet)}"),
        by=by,
        along=along,
        subject=subject,
        afresh=afresh,
        reports=reports,
        figures=figures,
        workers=where.workers,
        scheduler=where.scheduler,
        progress=True,
        **(settings or Settings()).keywords(),
        **given(hints),
    )
    print_result(report_text(found.report, where.json))
    if found.failures:
        sys.exit(1)
