"""What a table holds: spike times, counts or a signal, and in which columns.

A flag decides first, then a column's name, then its content. Content decides only where it allows
one reading, and otherwise the error names the flag. `RECOGNISERS` gives that order.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from poise.core.errors import InputError
from poise.data import Data
from poise.data.joining import ROUNDED_STEPS, even_step
from poise.data.names import TIME_UNITS, is_tally, qualifies_units
from poise.readers.containers.table import DATE, DATES_REMEDY, Column, Table, is_row_number, listed
from poise.readers.hints import Hints
from poise.readers.inference.count_columns import binned
from poise.readers.inference.looks import ascends, bin_step, is_bell_shaped, is_raster, look
from poise.readers.inference.signal_columns import sampled
from poise.readers.inference.spike_columns import refuse_bursts, spike_list, spike_trains

_LEAST_ROWS_OF_A_NAMELESS_CLOCK = 11
_MOST_COLUMNS_OF_A_NAMELESS_LIST = 3


@dataclass(frozen=True)
class Survey:
    """A table, the user's hints, and what the recognisers ask about both."""

    table: Table
    hints: Hints

    @functools.cached_property
    def clock(self) -> Column | None:
        """The column that its name, or its even steps, show to be the time."""
        table = self.table
        named = [c for c in table.having("time") if c.parsed is not None] or table.having("time")
        if len(named) > 1 and self.hints.column is None:
            raise InputError(f"Columns {listed(named)} could each be the time. Give --column.")
        if named := named or table.having("step"):
            return named[0]
        first, *others = table.columns
        if not others or self.hints.kind == "times" or not ascends(first.present):
            return None
        if [column.role for column in others] == ["unit"]:
            return None
        is_long = first.present.size >= _LEAST_ROWS_OF_A_NAMELESS_CLOCK
        return first if is_long and (self.are_channels(others, first) or bin_step(first)) else None

    @functools.cached_property
    def values(self) -> list[Column]:
        """The columns of numbers beside the clock."""
        clock = self.clock
        numeric = (c for c in self.table.columns if c is not clock and c.parsed is not None)
        return [column for column in numeric if column.role not in ("step", "trial", "recording")]

    @property
    def nameless(self) -> list[Column]:
        """Where there is no clock, those of them that could be times or counts."""
        others = ("unit", "well", "amplitude")
        return [] if self.clock else [c for c in self.values if c.role not in others]

    def are_channels(self, columns: Sequence[Column], clock: Column | None) -> bool:
        """By the flag; or by their name or negative values, unless their times are uneven."""
        if self.hints.kind or self.names_units:
            return self.hints.kind == "signal"
        signs = [
            c.role == "signal" or (c.present.min(initial=0) < 0 and c.role != "counts")
            for c in columns
        ]
        if clock:
            return any(signs) and bool(even_step(clock.present, ROUNDED_STEPS))
        return any(signs) and not any(ascends(c.present) or c.role == "time" for c in columns)

    @property
    def names_units(self) -> bool:
        return bool(self.table.having("unit")) or self.hints.unit_column is not None

    def read_column(self, column: Column) -> Data:
        """The reading of the one column that matters."""
        hints, clock = self.hints, None if self.clock is column else self.clock
        if self.are_channels([column], clock):
            return sampled(self.table, [column], clock, hints)
        if column.role in ("unit", "amplitude") and not hints.kind:
            what = "labels" if column.role == "unit" else "amplitudes or the like"
            raise InputError(
                f"By its name, {column} holds {what}. "
                "If it holds the activity, give --kind times, counts or signal."
            )
        by_name = {"time": "times", "counts": "counts"}.get(column.role or "")
        # A rate alone may be a signal's.
        counts_samples = hints.sampling_rate and ascends(column.present)
        timed = hints.time_unit or counts_samples or hints.unit_column or self.names_units
        stated = hints.kind or by_name or ("times" if timed else None)
        kind = stated or look(column)
        could_be_rising_counts = not stated and kind == "times" and column.whole
        could_be_amplitudes = not stated and kind == "times" and is_bell_shaped(column.present)
        if column.parsed is None or kind is None or could_be_rising_counts or could_be_amplitudes:
            column.numbers()  # a cell that is no number is the better message
            raise InputError(
                f"Its {column} could hold spike times, activity per bin or a signal. "
                "Give --kind times, --kind counts or --kind signal."
            )
        if kind == "times":
            return spike_list(self.table, column, hints)
        return binned(self.table, [column], clock, hints)


@dataclass(frozen=True)
class Recogniser:
    read: Callable[[Survey], Data | None]
    """Returns None for a table that is not of its kind."""
    example: str
    """A CSV file of that kind, with / for a line's end."""
    example_hints: dict[str, object]


RECOGNISERS: list[Recogniser] = []
"""In the order in which they are asked."""


def _recogniser(example: str, **hints: object) -> Callable[[Callable[[Survey], Data | None]], None]:
    return lambda read: RECOGNISERS.append(Recogniser(read, example, hints))


@_recogniser("onset,peak / 0.1,0.2 / 0.5,0.7", column="onset")
def _the_column_asked_for(survey: Survey) -> Data | None:
    wanted = survey.hints.column
    return None if wanted is None else survey.read_column(survey.table.find(wanted))


@_recogniser("time (s),Fz,Cz / 0,0.5,-1.2 / 0.01,-0.3,0.4 / 0.02,0.1,0.9")
def _the_channels_of_a_signal(survey: Survey) -> Data | None:
    channels = survey.values
    if survey.are_channels(channels, survey.clock):
        return sampled(survey.table, channels, survey.clock, survey.hints)
    return None


@_recogniser("time (ms),count / 0,3 / 4,0 / 8,1")
def _counts_by_name_or_flag(survey: Survey) -> Data | None:
    named = [
        c
        for c in survey.values
        if c.role == "counts" and not (survey.names_units and qualifies_units(c.name))
    ]
    if survey.hints.kind == "times" or not (named or survey.hints.kind):
        return None
    if len(named) > 1 or survey.names_units:
        raise InputError(
            f"Its columns are {listed(survey.table.columns)}. Counts need one row for each bin. "
            "Name their column with --column, or give --kind times if each row is a spike."
        )
    return binned(survey.table, named or survey.values, survey.clock, survey.hints)


@_recogniser("time,unit / 0.1,a / 0.2,b / 0.3,a")
def _times_alone_or_with_units(survey: Survey) -> Data | None:
    if survey.clock and (survey.hints.kind == "times" or survey.names_units or not survey.values):
        return spike_list(survey.table, survey.clock, survey.hints)
    return None


@_recogniser("time,amplitude / 0.1,31.5 / 0.25,40.2 / 0.9,28.8")
def _uneven_times(survey: Survey) -> Data | None:
    clock = survey.clock
    if clock and clock.role == "time" and not bin_step(clock) and not is_raster(survey.values):
        return spike_list(survey.table, clock, survey.hints)
    return None


@_recogniser("time (s),a,b / 0.0,1,0 / 0.1,0,2 / 0.2,1,1")
def _whole_numbers_beside_a_clock(survey: Survey) -> Data | None:
    if survey.clock and all(column.whole for column in survey.values):
        return binned(survey.table, survey.values, survey.clock, survey.hints)
    return None


@_recogniser("step,x / 0,0.12 / 1,0.55 / 2,0.71 / 3,1.9")
def _one_column_beside_row_numbers(survey: Survey) -> Data | None:
    if survey.clock and len(survey.values) == 1 and is_row_number(survey.clock):
        return survey.read_column(survey.values[0])
    return None


@_recogniser("0.12 / 0.55 / 0.71")
def _one_nameless_column(survey: Survey) -> Data | None:
    return survey.read_column(survey.nameless[0]) if len(survey.nameless) == 1 else None


@_recogniser("a,b / 1,0 / 0,2 / 1,0 / 0,0")
def _nameless_counts(survey: Survey) -> Data | None:
    columns = survey.nameless
    if columns and survey.hints.kind is None and all(look(each) == "counts" for each in columns):
        return binned(survey.table, columns, None, survey.hints)
    return None


@_recogniser("a,b / 0.1,0.3 / 0.4,0.35 / 0.9,")
def _a_train_in_each_column(survey: Survey) -> Data | None:
    columns = survey.nameless
    unpadded = (np.trim_zeros(column.present, "b") for column in columns)
    in_order = all(ascends(own) or own.size < 3 for own in unpadded)
    # Two full columns may be times and their units in order; lists of units differ in length.
    is_pair = len(columns) == 2 and not any(c.empty.any() for c in columns)
    if columns and in_order and not (is_pair and any(c.whole for c in columns)):
        return spike_trains(survey.table, columns, survey.hints)
    return None


def _only(survey: Survey, candidates: list[Column]) -> Data | None:
    if len(candidates) == 1 and len(survey.nameless) <= _MOST_COLUMNS_OF_A_NAMELESS_LIST:
        return survey.read_column(candidates[0])
    return None


@_recogniser("a,b / 3,0.12 / 1,0.55 / 2,0.71")
def _the_only_column_with_fractions(survey: Survey) -> Data | None:
    return _only(survey, [column for column in survey.nameless if not column.whole])


@_recogniser("a,b / 2,120 / 1,550 / 2,710 / 1,900", time_unit="ms")
def _the_only_column_that_is_no_count(survey: Survey) -> Data | None:
    return _only(survey, [column for column in survey.nameless if look(column) != "counts"])


def _unrecognised(survey: Survey) -> str:
    if survey.clock:
        return (
            f"The times in {survey.clock} are evenly spaced, and the other columns are not counts. "
            "Give --kind signal if they are channels, --kind counts to sum them, or --kind times."
        )
    if not survey.nameless:
        return f"It has no column of times or counts. Its columns: {listed(survey.table.columns)}."
    return (
        f"It is not clear which of the columns {listed(survey.nameless)} to read. Give --column "
        "for the spike times or the counts, --kind signal if they are channels, or --kind counts "
        "to sum them."
    )


def _with_constants_as_facts(table: Table) -> Table:
    """A column may state the rate, or the unit of time, in every row."""

    def states_a_fact(column: Column) -> bool:
        first = str(column.cells[0]).strip().lower() if column.cells.size else ""
        could = column.role == "rate" or (first in TIME_UNITS and "unit" in column.name.lower())
        return could and bool((column.cells[~column.empty] == column.cells[0]).all())

    stating = [column for column in table.columns[1:] if states_a_fact(column)]
    facts = tuple((column.name, str(column.cells[0])) for column in stating)
    columns = [column for column in table.columns if column not in stating]
    return replace(table, columns=columns, facts=table.facts + facts)


def _refuse_dates(table: Table, hints: Hints) -> None:
    """Where they would have to be the times. Beside other times, or counts, they are labels."""
    texts = [column for column in table.columns if column.parsed is None and column.cells.size]
    others = [c for c in table.columns if c not in texts and c.role not in ("unit", "amplitude")]
    for column in (each for each in texts if DATE.search(str(each.cells[0]))):
        if hints.column is not None:
            is_needed = table.find(hints.column) is column
        elif column.name:
            is_needed = not others or (
                column.role == "time" and not any(c.role == "time" for c in others)
            )
        else:  # whole numbers beside them may be units
            is_needed = not hints.kind and len(others) == 1 and look(others[0]) == "counts"
        if is_needed:
            raise InputError(f"Its {column} holds {column.cells[0]!r:.60}. {DATES_REMEDY}")


def interpret(table: Table, hints: Hints) -> Data:
    if not hints.kind and (hints.column is None or len(table.columns) > 2):
        refuse_bursts(table)
    _refuse_dates(table, hints)
    table = _with_constants_as_facts(table)
    first = table.columns[0]
    if hints.column is None and len(table.columns) > 2 and is_row_number(first) and not first.role:
        table = replace(table, columns=table.columns[1:])
    survey = Survey(table, hints)
    for recogniser in RECOGNISERS:
        if (found := recogniser.read(survey)) is not None:
            return found
    raise InputError(_unrecognised(survey))


def _tally_beside(table: Table, column: Column) -> Column | None:
    """The column that says how often each value of another occurred, as in `size,count`."""
    tallies = [
        c for c in table.columns if c is not column and c.parsed is not None and is_tally(c.name)
    ]
    if not tallies:
        return None
    if len(tallies) > 1 or np.unique(column.present).size < column.present.size:
        raise InputError(
            f"Its {tallies[0]} may say how often each value occurred. Give "
            "--weights with its name if so, or --weights none."
        )
    return tallies[0]


def one_column(
    table: Table, wanted: str | int | None, weights: str | int | None
) -> tuple[Column, Column | None]:
    """A column of numbers, which may be shorter than its neighbours; and any that weighs it."""
    numeric = [column for column in table.columns if column.parsed is not None]
    named = None if weights is None or str(weights).lower() == "none" else table.find(weights)
    others = [c for c in numeric if c is not named and (named or not is_tally(c.name))]
    # In a tally, the values 1, 2, 3, … are no row numbers.
    is_tallied = len(others) == 1 and len(numeric) == 2 and bool(others[0].name)
    candidates = others if is_tallied else [c for c in numeric if not is_row_number(c)] or numeric
    if wanted is None and len(candidates) != 1:
        raise InputError(f"It has the columns {listed(table.columns)}. Choose one with --column.")
    column = candidates[0] if wanted is None else table.find(wanted)
    if weights is None:
        named = _tally_beside(table, column)
    if column.lines is None:
        return column, named
    return column.only(~column.empty), named and named.only(~column.empty)
