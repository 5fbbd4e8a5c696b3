import argparse
import collections
import dataclasses
import functools
import importlib
import linecache
import subprocess
import sys
import threading
from pathlib import Path

import numba
import numpy as np
import pandas as pd
import pytest

from poise.core.identity import Fingerprints, NoFingerprintError, describe_function

SOURCE = """
RATE, LIMITS, TABLE = 0.5, {"low": [1, 2]}, np.arange(3)
def helper(x):
    return x + 1 if x < 9 else helper(x - 1)
def measure(x, power=2):
    return [helper(x) ** power * RATE + TABLE[k] for k in LIMITS["low"] if k in {1, 2}]
"""


def described(source):
    namespace = {"np": np, "__name__": "users"}
    exec(source, namespace)
    return describe_function(namespace["measure"])


def test_layout_and_comments_make_no_difference():
    assert described("# a note\n\n" + SOURCE) == described(SOURCE)
    assert described(SOURCE).startswith("measure(RATE=0.5, power=2) #")


@pytest.mark.parametrize(
    "change",
    [
        ("0.5", "0.6"),
        ("[1, 2]", "[1]"),
        ("(3)", "(4)"),
        ("x + 1", "x + 2"),
        ("=2", "=3"),
        ("{1,", "{0,"),
    ],
)
def test_any_change_to_what_a_function_uses_is_noticed(change):
    assert described(SOURCE.replace(*change)) != described(SOURCE)


@dataclasses.dataclass
class Window:
    start: int


Pair = collections.namedtuple("Pair", "low high")


def closing_over(value):
    return lambda recording: value


@pytest.mark.parametrize(
    "make",
    [
        Window,
        lambda k: argparse.Namespace(start=k),
        lambda k: slice(k, None),
        range,
        lambda k: Path(f"file{k}"),
        lambda k: functools.partial(np.quantile, q=k / 10),
        lambda k: [np.mean, np.std][k - 1],
        lambda k: [np.add, np.multiply][k - 1],
        lambda k: [min, max][k - 1],
        lambda k: np.zeros(2, ["i8", "f8"][k - 1]),
        lambda k: np.array([None, Window(k)]),
        lambda k: np.ma.array([1, 2], mask=[k == 1, False]),
        lambda k: pd.Series([1, 2], index=[0, k]),
        lambda k: Pair(0, k),
        lambda k: {frozenset([k, "a"]): None},
        lambda k: functools.cache(closing_over(k)),
        lambda k: numba.njit(closing_over(k)),
        lambda k: np.vectorize(closing_over(k)),
        np.random.default_rng,
        lambda k: Window(k).__eq__,
    ],
)
def test_equal_values_of_any_type_match_and_others_do_not(make):
    one, again, other = (Fingerprints().of(closing_over(make(k))) for k in (1, 1, 2))
    assert one == again != other


@pytest.mark.parametrize("value", [threading.Lock(), (k for k in range(3))])
def test_a_value_that_cannot_be_read_has_no_fingerprint(value):
    with pytest.raises(NoFingerprintError):
        Fingerprints().of(closing_over([value]))


def test_functions_that_call_each_other_are_each_known_by_both():
    def fingerprint_of_second(constant):
        scope = {"__name__": "users"}
        exec(f"def first(k): return second(k) + {constant}\ndef second(k): return first(k)", scope)
        shared = Fingerprints()
        shared.of(scope["first"])
        return shared.of(scope["second"])

    assert fingerprint_of_second(1) != fingerprint_of_second(2)


def test_a_function_counts_by_its_source_and_not_by_what_python_made_of_it(tmp_path):
    (tmp_path / "rule.py").write_text("def rule(net, step):\n    return [k for k in range(step)]\n")
    script = "import rule, poise.core.identity as i; print(i.describe_function(rule.rule))"
    # The checksum is pinned: it must be the same under every version of Python.
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.strip() == "rule() #8596bac4c77f"


def test_a_file_that_was_edited_after_its_import_is_not_taken_for_what_runs(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "edited.py").write_text("def measure(x):\n    return x + 1\n")
    module = importlib.import_module("edited")
    (tmp_path / "edited.py").write_text("def measure(x):\n    return x - 10\n")
    linecache.clearcache()
    stale = describe_function(module.measure)
    assert describe_function(importlib.reload(module).measure) != stale
    del sys.modules["edited"]
