import runpy

import numpy as np
from lab_process import cells, choose, click, download, drag, exported, place, swipe, upload, view
from PIL import Image
from playwright.sync_api import expect
from waiting import until

import poise


def centre(page, row, column):
    return place(page, "grid", (column + 0.5) / 8, (row + 0.5) / 8)


def assert_energy_falls(page):
    energies = view(page, "energy")["lines"][0]["y"]
    assert len(energies) > 1 and (np.diff(energies) < 0).all()


def test_memory_learns_a_drawing_and_restores_it(visit, tmp_path):
    page = visit("/")
    status = page.get_by_role("status")
    click(page, "Compare rules")
    expect(page.locator(".card.rule.bad").first).to_contain_text("Hebb")
    expect(page.get_by_text("Minimum probability flow: memory 3")).to_be_visible()
    expect(page.locator(".card.rule").first).to_have_text("The grid")
    click(page, "Clear")
    expect(page.locator(".card.rule")).to_have_count(0)
    drag(page, centre(page, 3, 0), centre(page, 3, 7))
    page.touchscreen.tap(*centre(page, 7, 7))
    page.locator("[data-view=grid]").focus()
    for key in ("ArrowRight", "Space", "l"):
        page.keyboard.press(key)
    expect(status).to_contain_text("Learnt memory #11")
    drawn = np.zeros((8, 8))
    drawn[3] = drawn[7, 7] = drawn[0, 1] = 1
    until(lambda: (cells(page, "grid") == drawn).all())
    click(page, "Add noise")
    click(page, "Step")
    until(lambda: (cells(page, "grid") != drawn).sum() == 5)
    click(page, "Recall")
    expect(status).to_contain_text("Outcome: memory #11")
    until(lambda: (cells(page, "grid") == drawn).all())
    assert_energy_falls(page)

    script, folder = exported(page, tmp_path)
    np.testing.assert_array_equal(script["memory"].patterns[10], drawn)
    np.testing.assert_array_equal(poise.load(folder).model().spins.reshape(8, 8) > 0, drawn)


def test_memory_asks_before_losing_drawings_and_reads_files(visit, tmp_path):
    page, picture = visit("/"), Image.new("RGB", (80, 80), "white")
    picture.paste("#ffff40", (40, 0, 80, 80))
    picture.save(tmp_path / "<b>half.png")
    upload(page, "Image", tmp_path / "<b>half.png")
    expect(page.get_by_role("status")).to_contain_text("<b>half")
    click(page, "Learn")
    choose(page, "Grid size", "12")
    click(page, "Keep them")
    saved = download(page, "Save", tmp_path)
    assert poise.Hopfield.load(saved).patterns[10, :, 4:].all()

    other = visit("/")
    expect(other.locator(".card.memory")).to_have_count(10)
    (tmp_path / "broken.npz").write_text("no memory")
    before = place(other, "grid", 0, 0)
    upload(other, "Open", tmp_path / "broken.npz")
    expect(other.locator(".problem")).to_contain_text("broken.npz")
    assert place(other, "grid", 0, 0) == before
    upload(other, "Open", saved)
    expect(other.locator(".card.memory")).to_have_count(11)


def test_strokes_draw_from_ink_too_by_mouse_and_touch_and_erase_on_request(visit):
    page, letter = visit("/"), np.zeros((8, 8))
    click(page, "Clear")
    drag(page, centre(page, 1, 1), centre(page, 5, 1))
    for row, stroke in ((1, drag), (3, swipe), (5, drag)):
        stroke(page, centre(page, row, 1), centre(page, row, 4))
    letter[1:6, 1] = letter[1:6:2, 1:5] = 1
    until(lambda: (cells(page, "grid") == letter).all())
    page.get_by_label("Name (optional)").fill("<E>")
    click(page, "Learn")
    expect(page.locator(".card.memory").last).to_have_text("<E>")
    drag(page, centre(page, 3, 2), centre(page, 3, 7), button="right")
    letter[3, 2:] = 0
    until(lambda: (cells(page, "grid") == letter).all())

    click(page, "Forget all")
    choose(page, "Grid size", "16")
    until(lambda: np.array_equal(cells(page, "grid"), np.kron(letter, np.ones((2, 2)))))
    page.keyboard.press("c")  # the menu has given the keys back
    until(lambda: not cells(page, "grid").any())


def test_after_one_step_everything_acts_on_what_is_shown(visit, tmp_path, capsys):
    page = visit("/")
    for _ in range(5):
        click(page, "Add noise")
    click(page, "Step")
    expect(page.get_by_role("status")).to_contain_text("Recalling")
    script = runpy.run_path(download(page, "Python", tmp_path))
    shown = cells(page, "grid")
    np.testing.assert_array_equal(script["grid"], shown)
    click(page, "Recall")
    expect(page.get_by_role("status")).to_contain_text(
        f"Outcome: {capsys.readouterr().out.strip()}."
    )
    assert_energy_falls(page)
    for name in ("Undo", "Step", "Learn"):
        click(page, name)
    expect(page.get_by_role("status")).to_contain_text("Learnt")
    learnt = poise.Hopfield.load(download(page, "Save", tmp_path)).patterns[-1]
    np.testing.assert_array_equal(learnt, shown)
