"""A study's table as the comparisons and the figures see it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from poise.analysis.measures import declared
from poise.data.names import words
from poise.studies.axis import Axis, axis_of

if TYPE_CHECKING:
    import pandas as pd

BURSTING = "share_bursting"
COVARIATES = {"rate": "firing rate", "units": "the number of units", "length": "length"}
_USUALLY = 0.75
_SUBJECTS = (
    "subject animal mouse rat monkey patient participant donor culture organoid prep preparation"
)
_FILLERS = ("id", "no", "nr", "num", "number", "name", "code")


def likely_subject(names: Sequence[str]) -> str | None:
    """The column with a name such as `Animal no.`"""
    said = {name: [word for word in words(name) if word not in _FILLERS] for name in names}
    found = (name for kind in _SUBJECTS.split() for name in names if said[name] == [kind])
    return next(found, None)


def _labels(values: "pd.Series[Any]") -> "pd.Series[Any]":
    """Text that differs only in letter case gets its first spelling."""
    labels = values.map(as_label).str.strip()
    return labels.groupby(labels.str.casefold()).transform("first")


def as_label(value: Any) -> str:
    if isinstance(value, float):  # one empty cell makes floats of a column of long IDs
        return f"{value:.0f}" if value.is_integer() else f"{value:g}"
    return str(value).removesuffix(" 00:00:00")


@dataclass(frozen=True)
class Design:
    table: "pd.DataFrame"
    by: str | None
    along: str | None
    subject: str | None
    chosen: Sequence[str] | None = None

    @cached_property
    def keys(self) -> "pd.DataFrame":
        """The group, place and subject of each row that has them all."""
        import pandas as pd

        table = self.table
        keys = pd.DataFrame(
            {
                "group": table[self.by] if self.by else "all",
                "place": table[self.along].map(self.places) if self.along else 0.0,
                "subject": table[self.subject] if self.subject else table.index,
            },
            table.index,
        ).dropna()
        return keys.assign(group=_labels(keys["group"]), subject=_labels(keys["subject"]))

    @cached_property
    def axis(self) -> Axis:
        levels = dict.fromkeys(self.table[self.along].dropna().tolist()) if self.along else {}
        return axis_of(list(levels))

    @property
    def places(self) -> dict[Any, float]:
        return self.axis.places

    @cached_property
    def groups(self) -> list[str]:
        """In the order of the rows."""
        return list(dict.fromkeys(self.keys["group"]))

    @cached_property
    def logarithmic(self) -> set[str]:
        return {each.name for each in declared() if each.logarithmic} | {*COVARIATES}

    @cached_property
    def values(self) -> "pd.DataFrame":
        """The measures and covariates of those rows. Logarithmic ones are held as logarithms."""
        table = self.table.loc[self.keys.index]
        if "regime" in table:
            is_known = table["regime"].notna() & (table["regime"] != "undetermined")
            table = table.assign(**{BURSTING: (table["regime"] == "bursting").where(is_known)})
        usual = [each.name for each in declared() if each.compared]
        wanted = [*(self.chosen or [*usual[:1], BURSTING, *usual[1:]]), *COVARIATES]
        values = table[[name for name in dict.fromkeys(wanted) if name in table]].astype(float)
        for name in self.logarithmic & {*values}:
            values[name] = np.log(values[name].clip(values[name][values[name] > 0].min() / 2))
        return values.replace([np.inf, -np.inf], np.nan).dropna(axis=1, how="all")

    @cached_property
    def measures(self) -> list[str]:
        """Those that vary."""
        unasked = COVARIATES.keys() - {*(self.chosen or ())}
        varying = (name for name in map(str, self.values) if self.values[name].nunique() > 1)
        return [name for name in varying if name not in unasked]

    def scarcity(self, name: str, groups: Sequence[str]) -> str:
        """In which of some groups many of the analysed rows lack a measure; or nothing."""
        analysed = self.values.dropna(how="all")
        counts = analysed[name].groupby(self.keys["group"]).agg(["count", "size"])
        return ", and ".join(
            f"{count} of {size} rows" + (f" of {group}" if self.by else "")
            for group, count, size in counts.itertuples()
            if group in groups and count < _USUALLY * size
        )

    @cached_property
    def leading(self) -> list[str]:
        """The first measure; and d2 too, which nearly all data have, if that one is scarce."""
        first = self.measures[:1]
        if "d2" in self.measures[1:] and self.scarcity(first[0], self.groups):
            return [*first, "d2"]
        return first

    def means(self, *keys: str) -> "pd.DataFrame":
        """Of the rows that share some keys."""
        return self.values.groupby([self.keys[key] for key in keys], sort=False).mean()
