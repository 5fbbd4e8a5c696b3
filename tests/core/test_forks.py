import os
import subprocess
import sys

import pytest

from poise.core.forks import results_of

SCRIPT = """
import os, time
from pathlib import Path
from poise.core.forks import forks_allowed, meanwhile, results_of, standing_by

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
        "found = results_of([lambda k=k: (k, time.sleep(0.3) or os.getpid()) for k in range(7)]); "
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


def test_a_copy_that_stands_by_has_prepared_and_reads_what_was_written_since(tmp_path):
    done = in_a_command(
        f"file, seen = Path({str(tmp_path / 'note')!r}), []\n"
        "    job = lambda: (file.read_text(), seen, os.getpid() != parent)\n"
        "    with standing_by(lambda: seen.append(1), job) as result:\n"
        "        file.write_text('later'); print(result(), seen)"
    )
    forked = sys.platform == "linux"
    assert done.stdout == f"{('later', [1] * forked, forked)} []\n"


def test_a_copy_that_is_never_asked_does_no_job_and_outlives_no_parent(tmp_path):
    done = in_a_command(
        f"job = Path({str(tmp_path / 'note')!r}).touch\n    with standing_by(int, job): os._exit(3)"
    )  # which returns only once the copy has closed the pipes too
    assert done.returncode == 3 and not list(tmp_path.iterdir())


def test_an_error_of_a_job_begun_meanwhile_is_raised_once():
    done = in_a_command("with meanwhile(lambda: 1 / 0) as result: result()")
    assert done.returncode and done.stderr.count("ZeroDivisionError") == 1
