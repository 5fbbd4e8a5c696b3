"""The Keras layer's tests, on the back ends that the tests themselves do not use."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1] / "tests" / "test_keras_layer.py"


@pytest.mark.parametrize("back_end", ["tensorflow", "torch"])
def test_it_runs_trains_and_saves(back_end):
    command = [sys.executable, "-m", "pytest", "-q", "-s", TESTS]
    subprocess.run(command, env=os.environ | {"KERAS_BACKEND": back_end}, check=True)
