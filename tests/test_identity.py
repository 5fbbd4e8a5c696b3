import numpy as np
import pytest

from poise.identity import describe_function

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
