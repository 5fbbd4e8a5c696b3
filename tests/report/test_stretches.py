import pytest
from matplotlib.figure import Figure

import poise
from poise import Phase, stimuli
from poise.report import criticality
from poise.running.assessing import Assessor
from poise.running.stretches import stretches


@pytest.mark.parametrize(
    ("phases", "expected"),
    [
        ([Phase(100), Phase(0, stimuli.Uniform()), Phase(50)], [(0, 150, "no stimulus")]),
        ([Phase(100), Phase(50, changes={"stdp": True})], [(0, 150, "no stimulus")]),
        (
            [Phase(100, changes={"gain": 2}), Phase(50, stimuli.Symbols("AB"), {"gain": 1})],
            [(0, 100, "no stimulus, gain = 2.0"), (100, 150, "symbols input (sequence = 'AB')")],
        ),
        (
            [Phase(150, stimuli.Gaussian(onset=20, end=90))],
            [(0, 20, "no stimulus"), (20, 90, "gaussian input"), (90, 150, "no stimulus")],
        ),
        ([Phase(150, stimuli.Gaussian(onset=150))], [(0, 150, "no stimulus")]),
    ],
)
def test_a_run_is_cut_where_its_conditions_change(phases, expected):
    found = stretches(poise.run(poise.Sorn(20), phases))
    assert [(each.start, each.stop, each.conditions) for each in found] == expected


@pytest.fixture(scope="module")
def driven_late():
    return poise.run(poise.Sorn(seed=1), 100_000, stimulus=stimuli.Gaussian(sd=0.5, onset=60_000))


def test_a_report_sets_before_and_after_side_by_side(driven_late, tmp_path):
    report = poise.report_run(driven_late, tmp_path)
    spans = (slice(24_000, 60_000), slice(76_000, 100_000))
    for stretch, span in zip(report.summary["stretches"], spans, strict=True):
        sizes = poise.analysis.avalanches(driven_late.activity[span], threshold=10).size
        fit = poise.analysis.fit_power_law(sizes, xmin=10, xmax=1500)
        assert (stretch["avalanches"], stretch["size_exponent"]) == (sizes.size, fit.exponent)
    assert report.summary["size"]["exponent"] == fit.exponent
    assert "60,000 to 100,000, with gaussian input (sd = 0.5)" in str(report)
    assert "Before and after each change" in report.path.read_text()


def test_activity_panels_count_the_runs_own_steps(driven_late):
    sections = {each.title: each for each in criticality.sections(Assessor(driven_late).of_end())}
    panels = sections["Regime"].blocks[2].draw
    assert panels
    for draw in panels:
        first, last = draw(Figure().add_subplot()).get_xlim()
        assert 76_000 <= first < last <= 100_000
