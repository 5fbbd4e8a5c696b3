"""What every experiment uses: its size, its jobs, its runs and its report."""

import dataclasses
import itertools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
from numpy.typing import NDArray

from poise.core.errors import InputError, unknown_name
from poise.core.files import StrPath
from poise.core.model import Model
from poise.core.outputs import REPORT_FILES, Outputs
from poise.core.spreadsheet import frame_as_csv
from poise.report.page import Block, Bullets, Notice, Report, Section, write_report
from poise.report.story import Story
from poise.report.sweep import failure_notices
from poise.running.loop import run
from poise.sorn import Sorn
from poise.sweeps import Job, Results, run_jobs

Value = TypeVar("Value")
SIZES = ("quick", "default", "full")
_QUICK = Notice("This is the quick size.", "It is too small to conclude from.")


class Study:
    def __init__(self, out: StrPath, size: str, **where: Any) -> None:
        if size not in SIZES:
            raise unknown_name("size", size, SIZES)
        self.folder, self.size, self._where = Path(out), size, where
        self._outputs = Outputs(out, "experiment")
        self._outputs.check(*REPORT_FILES)
        self._failures: list[str] = []
        self._tables: dict[str, pd.DataFrame] = {}

    def pick(self, *by_size: Value) -> Value:
        """The value for this size, among one for each of `SIZES`. The last serves any larger."""
        return by_size[: SIZES.index(self.size) + 1][-1]

    def sweep(
        self,
        function: Callable[..., Any],
        grid: Mapping[str, Sequence[Any]],
        seeds: int | Callable[[dict[str, Any]], int],
        **fixed: Any,
    ) -> Results:
        """Call `function(**point, seed=seed, **fixed)` over a grid. Failed jobs leave no rows."""
        points = [
            dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())
        ]
        labels = [
            point | {"seed": seed}
            for point in points
            for seed in range(seeds(point) if callable(seeds) else seeds)
        ]
        file = f"{function.__name__}.csv"
        self._outputs.check(file)
        Sorn(2).advance(0)  # compile once here, not once in each worker
        jobs = [Job(function, own | fixed, own) for own in labels]
        results = run_jobs(jobs, self.folder, **self._where)
        table = results.table
        if (earlier := self._tables.get(function.__name__)) is not None:
            table = pd.concat([earlier, table])
        self._tables[function.__name__] = table
        self._outputs.write({file: frame_as_csv(table)})
        self._failures += results.failures
        if len(results.failures) == len(jobs):
            raise InputError(f"Every job failed. {results.failures[0]}")
        if results.failures:
            return dataclasses.replace(results, table=results.table[results.table["error"].isna()])
        return results

    def report(self, name: str, flags: Sequence[str], task: str, story: Story) -> Report:
        warnings = [_QUICK] if self.size == "quick" else []
        findings = [f"{notice.headline} {notice.text}" for notice in warnings]
        findings += [f"The task: {task}", f"Conclusion: {story.conclusion}", *story.findings]
        summary = {"experiment": name, "size": self.size, "failed": len(self._failures)}
        summary |= {"task": task, "conclusion": story.conclusion}
        summary |= {"findings": findings + self._failures[:5], **story.numbers}
        opening: list[Block] = [*failure_notices(self._failures), *warnings, task]
        opening += [Notice("Conclusion.", story.conclusion), Bullets(story.findings)]
        sections = [Section("Findings", opening), *story.sections]
        command = " ".join(["poise experiment", name, *flags])
        path = write_report(
            self.folder, story.title, sections, summary, command, owner="experiment"
        )
        return Report(path, summary)


def arrays(results: Results, rows: pd.DataFrame, name: str) -> list[NDArray[Any]]:
    """The array of this name that came with each of some rows of the table."""
    return [results.array(row, name) for row in rows.index]


def advance(net: Model[Any], steps: int, stimulus: Any = None) -> NDArray[Any]:
    """Run without the cost of sampling slow quantities, and return the activity."""
    return run(net, steps, stimulus=stimulus, record={"every": None}).activity


def developed(seed: int, steps: int, stimulus: Any = None, **params: Any) -> Sorn:
    net = Sorn(seed=seed, **params)
    advance(net, steps, stimulus)
    return net
