from types import SimpleNamespace

import numpy as np
import pytest
from lab_process import cells, click, drag, exported, pause, place, step_shown, swipe, view
from playwright.sync_api import expect
from waiting import until

import poise
from poise.lab.pages import homeostatic


def test_sorn_obeys_its_controls_and_its_export_repeats_them(visit, tmp_path, capsys):
    page = visit("/sorn")
    until(lambda: step_shown(page) >= 20_000)
    click(page, "Fast-forward to the next 2M")
    until(lambda: step_shown(page) >= 2_000_000)
    click(page, "Fast")
    counted = page.locator("[data-view=counted]")
    expect(counted).to_contain_text("count steps 1,0")
    page.get_by_role("slider", name="Input strength").click(position={"x": 40, "y": 10})  # no input
    box = page.get_by_role("slider", name="Noise variance").bounding_box()
    drag(page, *((box["x"] + share * box["width"], box["y"] + 10) for share in (0.1, 0.5)))
    expect(counted).to_contain_text("anew at the change to “Noise variance 0.25”")
    assert len(view(page, "fraction")["marks"]) == 1
    page.get_by_role("switch", name="STDP", exact=True).click()
    click(page, "Sequence")
    expect(counted).to_contain_text("sequence input of 0.1")
    changed = step_shown(page)
    until(lambda: step_shown(page) > changed + 1000)
    pause(page)
    step = step_shown(page)
    click(page, "Step")
    until(lambda: step_shown(page) == step + 1)

    script, folder = exported(page, tmp_path)
    net, saved = script["net"], poise.load(folder)
    assert (net.step, net.params.stdp) == (step + 1, False) and net.params.noise_variance > 0.2
    np.testing.assert_equal(net.state(), saved.model().state())
    np.testing.assert_array_equal(cells(page, "raster")[:200, -1], net.spikes[:200])
    assert saved.info["phases"][-1]["stimulus"]["kind"] == "symbols"
    np.testing.assert_array_equal(saved.activity[-5:], script["recording"].activity[-5:])
    assert saved.steps > 10**6 and len((tmp_path / "sorn_lab.py").read_text().splitlines()) < 15
    assert "Regime: " in capsys.readouterr().out
    click(page, "Reset")
    until(lambda: step_shown(page) == 20_000)


def test_rewiring_recovers_from_added_links_and_shows_a_flip(visit, tmp_path):
    page = visit("/rewiring")

    def degree():
        return view(page, "degrees")["lines"][0]["y"]

    click(page, "Full")
    until(lambda: step_shown(page) > 1_000_000)
    for _ in range(3):
        click(page, "Add 500 excitatory")
    until(lambda: max(degree()) > 1.9 and degree()[-1] < 1.55)
    click(page, "The largest avalanche that ends")
    until(lambda: len(view(page, "nodes")["layers"]) == 3 and cells(page, "nodes", 1).sum() > 1)
    outcome = page.locator("[data-view=outcome]")
    page.locator("[data-view=nodes]").click(position={"x": 3, "y": 3})
    expect(outcome).to_contain_text("Node 0 was flipped")
    page.locator("[data-view=nodes]").click(button="right")
    swipe(page, place(page, "nodes", 0.3, 0.5), place(page, "nodes", 0.7, 0.5))
    script, folder = exported(page, tmp_path)
    np.testing.assert_equal(script["net"].state(), poise.load(folder).model().state())
    assert "Node 0 " in outcome.inner_text() and view(page, "nodes")["ring"] == [0, 0]
    click(page, "Reset")
    expect(outcome).to_be_hidden()


def test_one_slider_leads_from_independent_firing_to_bursts(visit, tmp_path):
    page = visit("/homeostatic")
    conclusion, slider = page.locator("[data-view=conclusion]"), page.get_by_role("slider")
    expect(conclusion).to_contain_text("reverberating, with a timescale")
    share = page.get_by_text("Input share: ").inner_text().removeprefix("Input share: ")
    assert f"1 − {share} =" in page.locator("[data-view=truth]").inner_text()
    width = slider.bounding_box()["width"]
    for across, regime in ((width - 2, ": independent"), (2, "bursts")):
        slider.click(position={"x": across, "y": 10})
        expect(conclusion).to_contain_text(regime)
    pause(page)
    script, folder = exported(page, tmp_path)
    saved = poise.load(folder)
    np.testing.assert_equal(script["net"].state(), saved.model().state())
    assert saved.observed().unit_names.size == 60 and cells(page, "electrode").shape[0] == 60


@pytest.mark.parametrize(
    ("share", "doubted"), [(1e-4, True), (0.003, True), (0.01, True), (0.03, False), (1, False)]
)
def test_the_homeostatic_page_doubts_its_theory_where_the_model_does(share, doubted):
    simulation = homeostatic._make(SimpleNamespace(params={"input_share": share}))
    caveats = " ".join(simulation.model.caveats(np.ones(10)))
    for text in (homeostatic._truth(simulation), caveats):
        assert ("does not hold" in text) == doubted
