import json
import subprocess
import sys

import numpy as np
import pytest

import poise
from poise.analysis import avalanche_scaling
from poise.plots.distributions import distribution
from poise.report.story import exponents_in_words

OWN = """
import poise

print("importing")

class ChattyParams(poise.Parameters):
    fails: bool = poise.parameter(False, "Whether its theory fails.")

class Chatty(poise.Model[ChattyParams]):
    def initial_state(self, rng):
        return {"spikes": rng.random(10) < 0.5}

    def update(self, state, drive, rng):
        print("stepping")
        state["spikes"] = rng.random(10) < 0.5

    def flip_plan(self, steps):
        return None

    def theory(self):
        return {"mean_activity": 5 / (not self.params.fails)}
"""


def chatty(folder, *flags):
    (folder / "own.py").write_text(OWN)
    arguments = ["run", "chatty", "--import", "own.py", "--steps", "20", "--out", "a", *flags]
    command = [sys.executable, "-m", "poise", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_what_a_users_model_prints_stays_out_of_the_json(tmp_path):
    done = chatty(tmp_path, "--json")
    assert json.loads(done.stdout)["stop"] == 20
    assert "importing" in done.stderr and "stepping" in done.stderr


def test_an_error_in_the_report_says_that_the_run_is_safe(tmp_path):
    done = chatty(tmp_path, "--fails")
    assert done.returncode == 1 and done.stderr.endswith("poise report a\n")


def test_a_run_that_ends_with_every_unit_lesioned_has_a_report(tmp_path):
    phases = [poise.Phase(2000), poise.Phase(2000, lesion=list(range(50)))]
    summary = poise.report_run(poise.run(poise.Rewiring(50, seed=1), phases), tmp_path).summary
    assert len(summary["stretches"]) == 2 and summary["perturbation"] is None


def test_one_fitted_exponent_is_stated_without_the_other():
    sizes = np.random.default_rng(0).zipf(1.8, 20_000)
    said = exponents_in_words(avalanche_scaling(sizes, np.ones(sizes.size), size_range=(1, 100)))
    assert "for size (from 1 to 100), and none for duration." in said


def test_a_rate_that_is_off_by_chance_gets_no_warning():
    net = poise.Homeostatic(1000, input_share=0.1, start_branching=0.9, seed=1)
    steady = np.full(2000, 0.9)
    assert "target rate" in "".join(net.caveats(steady))
    assert not net.caveats(steady + np.tile([-0.5, 0.5], 10).repeat(100))


@pytest.mark.parametrize("weights", [[1, -2, 3], [1, np.nan, 3], [1, 2]])
def test_a_figure_refuses_weights_that_are_no_counts_of_its_values(weights):
    with pytest.raises(poise.InputError, match="weights"):
        distribution([1, 2, 3], weights=weights)
