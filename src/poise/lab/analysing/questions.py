"""The readers' flags as questions in plain words."""

import re
import typing

from poise.readers.hints import Hints

QUESTIONS = {
    "time_unit": "Unit of the times",
    "sampling_rate": "Samples a second",
    "kind": "What the numbers are",
    "column": "Column to read",
    "unit_column": "Column of the units",
    "trial_column": "Column of the trials",
    "variable": "Array to read",
    "sheet": "Sheet to read",
    "decimal": "Decimal mark",
    "time_axis": "Time runs through the",
    "data_bin": "Length of the file's bins in ms",
    "trials": "Trials are the",
}
STUDY_COLUMNS = {"by": "Compare by", "along": "Along", "subject": "Column of the subjects"}
_WORDS = {"s": "seconds", "ms": "milliseconds", "us": "microseconds", "ns": "nanoseconds"}
_WORDS |= {"min": "minutes", "times": "spike times", "counts": "counts in bins"}
_WORDS |= {"signal": "a continuous signal", "each": "lists, each one", "none": "none of these"}
_FLAG = re.compile(r"--([a-z][a-z-]+)")
_KEYWORD_AND_FLAG = re.compile(r"\w+(?:=\S*)? \((--[^)]+)\)")
_INSTRUCTION = re.compile(r"(?i)\b(give|choose|name|state)\b.*--")


def choices_of(name: str) -> dict[str, str]:
    """Each answer that a question allows, with its label; none if it is an open one."""
    first = typing.get_args(Hints.declarations()[name].annotation)[0]
    return {choice: _WORDS.get(choice, choice) for choice in typing.get_args(first)}


def asked_by(message: str) -> list[str]:
    named = (flag.replace("-", "_") for flag in _FLAG.findall(message))
    return list(dict.fromkeys(name for name in named if name in QUESTIONS))


def in_plain_words(message: str) -> str:
    """Without the sentences that say which flag to give, since the page asks instead."""

    def field(flag: re.Match[str]) -> str:
        words = flag[1].replace("-", " ").capitalize()
        return f"“{(QUESTIONS | STUDY_COLUMNS).get(flag[1].replace('-', '_'), words)}”"

    sentences = re.split(r"(?<=\.) (?=[A-Z])", _KEYWORD_AND_FLAG.sub(r"\1", message))
    kept = [one for one in sentences if not (asked_by(one) and _INSTRUCTION.search(one))]
    return _FLAG.sub(field, " ".join(kept or sentences)).replace("that flag", "that answer")
