import os
import subprocess
import sys

import pytest

from poise.core.forks import results_of

SCRIPT = """
import os
from poise.core.forks import forks_allowed, results_of

os.sched_getaffinity = lambda _: range(3)
parent = os.getpid()
with forks_allowed():
    {}
"""


def in_a_command(line):
    """The tests' own process has threads."""
    command = [sys.executable, "-c", SCRIPT.format(line)]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def test_a_library_call_never_forks():
    assert results_of([os.getpid] * 4) == [os.getpid()] * 4


def test_results_come_in_order_from_as_many_processes_as_there_are_cores():
    done = in_a_command(
        "found = results_of([lambda k=k: (k, os.getpid()) for k in range(7)]); "
        "print([k for k, _ in found], len({pid for _, pid in found}))"
    )
    assert done.stdout == f"{list(range(7))} {3 if sys.platform == 'linux' else 1}\n"


@pytest.mark.parametrize("mishap", ["os._exit(1)", "1 / 0"])
def test_what_a_copy_fails_at_is_done_again(mishap):
    done = in_a_command(f"print(results_of([lambda: os.getpid() == parent or {mishap}] * 4))")
    assert (done.stdout, done.stderr) == (f"{[True] * 4}\n", "")


def test_an_error_is_raised_once():
    done = in_a_command("results_of([int, lambda: 1 / 0, int])")
    assert done.returncode and done.stderr.count("ZeroDivisionError") == 1
