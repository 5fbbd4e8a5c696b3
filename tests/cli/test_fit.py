"""`poise fit` and its figure."""

import json

import numpy as np
import pytest
from matplotlib.figure import Figure

from poise.analysis.fitting import fit_power_law, sample_power_law
from poise.plots.distributions import Ranked, distribution, log_binned

SIZES = sample_power_law(2.2, 3000, discrete=True, seed=0).astype(int)


@pytest.fixture(autouse=True)
def sizes_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "".join(f"{size};{size * 0.5 + 0.25}\n".replace(".", ",") for size in SIZES)
    (tmp_path / "sizes.csv").write_text(f"Size;<b>$Area$\n{rows}")


def test_json_is_alone_and_has_the_librarys_numbers(cli, tmp_path):
    code, out, _ = cli("fit", "sizes.csv", "--column", "size", "--json", "--resamples", 50)
    numbers, fit = json.loads(out), fit_power_law(SIZES)
    assert code == 0
    assert (numbers["exponent"], numbers["xmin"]) == (fit.exponent, fit.xmin)
    assert numbers["p"] == fit.goodness_of_fit(50)
    assert numbers["comparisons"]["cutoff"]["ratio"] == fit.compare("cutoff").ratio
    assert [path.name for path in tmp_path.iterdir()] == ["sizes.csv"]


def test_each_fit_gets_a_new_report_with_a_plot(cli, tmp_path):
    for _ in range(2):
        code, out, _ = cli("fit", "sizes.csv", "--column", 2, "--xmax", "search", "--resamples", 0)
    assert code == 0
    assert "continuous" in out
    assert "sizes-fit-2" in out
    assert "data:image/png" in (tmp_path / "sizes-fit" / "report.html").read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "Choose one with --column"),
        (["--column", "mass"], "no column 'mass'"),
        (["--column", "2", "--discrete"], "whole numbers"),
        (["--column", "1", "--xmax", "many"], "--xmax must be"),
        (["--column", "1", "--resamples", "-1"], "resamples = -1"),
    ],
)
def test_a_mistake_gives_one_message(cli, flags, message):
    code, _, err = cli("fit", "sizes.csv", *flags)
    assert code == 1
    assert message in err


def test_logarithmic_bins_of_integers_show_a_flat_law_as_flat():
    _, density = log_binned(Ranked.of(np.arange(1.0, 1001)), discrete=True)
    assert density == pytest.approx(0.001)


@pytest.mark.parametrize("kind", ["density", "cdf", "ccdf"])
def test_the_drawn_law_lies_on_its_data(kind):
    values = sample_power_law(1.5, 400_000, discrete=True, seed=0)
    fit = fit_power_law(values, xmin=5, xmax=300)
    data, law = distribution(values, fit, kind=kind, ax=Figure().add_subplot()).lines
    x, y = data.get_data()
    inside = (x >= 5) & (x <= 300)
    on_law = np.exp(np.interp(np.log(x[inside]), *np.log(law.get_data())))
    assert on_law == pytest.approx(y[inside], rel=0.08)


def test_a_table_of_sizes_and_counts_is_fitted_as_the_sample_it_tallies(cli, tmp_path):
    sample = np.random.default_rng(0).zipf(2.2, 3000)
    rows = np.column_stack(np.unique(sample, return_counts=True))
    np.savetxt(tmp_path / "tally.csv", rows, "%d", ",", header="Size,Count", comments="")
    flags = ("fit", tmp_path / "tally.csv", "--json", "--resamples", "0")
    numbers = json.loads(cli(*flags)[1])
    assert (numbers["n"], numbers["exponent"]) == (3000, fit_power_law(sample).exponent)
    assert json.loads(cli(*flags, "--weights", "none", "--column", "size")[1])["n"] == len(rows)
