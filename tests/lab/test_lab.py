import base64
import contextlib
import http.client
import io
import json
import runpy
import time
import zipfile

import numpy as np
import psutil
import pytest
from lab_process import CHROMIUM, click, running_browser, running_lab, step_shown
from PIL import Image
from playwright.sync_api import expect
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

import poise
from poise.analysis import controls
from poise.lab.guard import MAX_UPLOAD_BYTES, OwnerOnly

expect.set_options(timeout=90_000)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with running_lab(tmp_path_factory.mktemp("lab")) as process:
        yield process


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("chromium is not on the PATH")
    with running_browser() as started:
        yield started


@pytest.fixture
def visit(lab, browser):
    """Opens tabs. Afterwards, there must have been no error and no request to another address."""
    context, problems = browser.new_context(has_touch=True), []
    context.set_default_timeout(90_000)
    context.request.get(lab.address)
    own = (lab.url, "data:", "blob:")
    context.on("request", lambda sent: sent.url.startswith(own) or problems.append(sent.url))
    context.on("console", lambda said: said.type == "error" and problems.append(said.text))
    context.on("weberror", lambda error: problems.append(error.error))

    def open_tab(path):
        page = context.new_page()
        page.goto(lab.url + path)
        if path != "/analyse":
            page.wait_for_function("poise.frames > 0")
        return page

    yield open_tab
    context.close()
    assert not problems
    assert "Traceback" not in lab.errors.read_text()


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def view(page, name):
    return page.evaluate("name => poise.shown(name)", name)


def cells(page, name, layer=0):
    spec = view(page, name)
    bits = np.frombuffer(base64.b64decode(spec["layers"][layer]["bits"]), np.uint8)
    return np.unpackbits(bits, count=spec["height"] * spec["width"]).reshape(spec["height"], -1)


def download(page, name, folder):
    with page.expect_download() as started:
        click(page, name)
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def upload(page, name, file, content):
    with page.expect_file_chooser() as chooser:
        click(page, name)
    chooser.value.set_files({"name": file, "mimeType": "text/plain", "buffer": content})


def exported(page, folder):
    """The variables of the exported script, and the exported folder."""
    with zipfile.ZipFile(path := download(page, "Run folder", folder)) as archive:
        archive.extractall(folder)
    return runpy.run_path(download(page, "Python", folder)), folder / path.stem


def pause(page):
    click(page, "Pause")
    expect(page.locator("[data-view=status]")).to_contain_text("paused")


def test_memory_learns_a_drawing_and_restores_it(visit, tmp_path):
    page = visit("/")
    status, box = page.get_by_role("status"), page.locator("[data-view=grid]").bounding_box()

    def centre(row, column):
        return box["x"] + (column + 0.5) * box["width"] / 8, box["y"] + (row + 0.5) * box[
            "height"
        ] / 8

    click(page, "Compare rules")
    expect(page.locator(".card.rule.bad").first).to_contain_text("Hebb")
    expect(page.get_by_text("Minimum probability flow: memory 3")).to_be_visible()
    click(page, "Clear")
    page.mouse.move(*centre(3, 0))
    page.mouse.down()
    page.mouse.move(*centre(3, 7), steps=3)
    page.mouse.up()
    page.touchscreen.tap(*centre(7, 7))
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
    assert (np.diff(view(page, "energy")["lines"][0]["y"]) < 0).all()

    script, folder = exported(page, tmp_path)
    np.testing.assert_array_equal(script["memory"].patterns[10], drawn)
    np.testing.assert_array_equal(poise.load(folder).model().spins.reshape(8, 8) > 0, drawn)


def test_memory_asks_before_losing_drawings_and_reads_files(visit, tmp_path):
    page, picture = visit("/"), io.BytesIO()
    Image.fromarray(np.repeat([[255] * 40 + [0] * 40], 80, 0).astype("u1")).save(picture, "png")
    upload(page, "Image", "<b>half.png", picture.getvalue())
    expect(page.get_by_role("status")).to_contain_text("<b>half")
    click(page, "Learn")
    page.get_by_label("Grid size").click()
    page.get_by_role("option", name="12").click()
    click(page, "Keep them")
    saved = download(page, "Save", tmp_path)
    assert poise.Hopfield.load(saved).patterns[10, :, 4:].all()

    other = visit("/")
    expect(other.locator(".card.memory")).to_have_count(10)
    upload(other, "Open", "broken.npz", b"no memory")
    expect(other.locator(".problem")).to_contain_text("broken.npz")
    upload(other, "Open", "memory.npz", saved.read_bytes())
    expect(other.locator(".card.memory")).to_have_count(11)


def test_sorn_obeys_its_controls_and_its_export_repeats_them(visit, tmp_path):
    page = visit("/sorn")
    until(lambda: step_shown(page) >= 20_000)
    click(page, "Fast-forward to the next 2M")
    until(lambda: step_shown(page) >= 2_000_000)
    click(page, "Fast")
    until(lambda: len(view(page, "size")["lines"]) == 2)
    page.get_by_role("slider", name="Noise variance").click()
    page.get_by_role("switch", name="STDP", exact=True).click()
    click(page, "Sequence")
    until(lambda: step_shown(page) > 2_005_000)
    pause(page)
    step = step_shown(page)
    click(page, "Step")
    until(lambda: step_shown(page) == step + 1)

    script, folder = exported(page, tmp_path)
    net, saved = script["net"], poise.load(folder)
    assert (net.step, net.params.stdp) == (step + 1, False) and net.params.noise_variance > 0.2
    np.testing.assert_equal(net.state(), saved.model().state())
    np.testing.assert_array_equal(cells(page, "raster")[:200, -1], net.spikes[:200])
    assert saved.info["phases"][0]["stimulus"]["kind"] == "symbols"
    click(page, "Reset")
    until(lambda: step_shown(page) == 0)


def test_rewiring_recovers_from_added_links_and_shows_a_flip(visit, tmp_path):
    page = visit("/rewiring")

    def degree():
        return view(page, "degrees")["lines"][0]["y"]

    click(page, "Full")
    until(lambda: step_shown(page) > 1_000_000)
    for _ in range(3):
        click(page, "Add 500 excitatory")
    until(lambda: max(degree()) > 1.9 and degree()[-1] < 1.55)
    click(page, "Largest that heals")
    until(lambda: len(view(page, "nodes")["layers"]) == 2 and cells(page, "nodes", 1).sum() > 1)
    page.locator("[data-view=nodes]").click(position={"x": 3, "y": 3})
    expect(page.locator("[data-view=outcome]")).to_contain_text("Unit 0:")
    script, folder = exported(page, tmp_path)
    np.testing.assert_equal(script["net"].state(), poise.load(folder).model().state())


def test_analyse_judges_an_upload_and_a_run_and_names_a_bad_file(visit, tmp_path, monkeypatch):
    page = visit("/analyse")
    status, rows = page.get_by_role("status"), page.locator("tbody tr")
    expect(status).to_contain_text("critical: Consistent")
    upload(page, "Upload a recording", "<i>empty.csv", b"time,unit\n")
    expect(page.locator(".problem")).to_contain_text("<i>empty.csv")
    expect(status).to_have_text("No verdict.")

    table = "count\n" + "\n".join(map(str, controls.branching(50_000, 0.8)))
    (tmp_path / "counts.csv").write_text(table)
    upload(page, "Upload a recording", "counts.csv", table.encode())
    expect(status).to_contain_text("subcritical")
    page.get_by_label("Threshold").fill("3")
    click(page, "Analyse")
    expect(rows).to_have_count(2)
    expect(page.frame_locator("iframe").get_by_text("activity above 3")).to_be_attached()
    assert "activity above 3" in download(page, "Download report", tmp_path).read_text()
    monkeypatch.chdir(tmp_path)
    script, folder = exported(page, tmp_path)
    count = json.loads((folder / "summary.json").read_text())["avalanches"]
    assert script["found"].assessment.scaling.count == count
    expect(rows.last).to_contain_text(f"{count:,}")

    poise.run(poise.Sorn(50, seed=1), 5000, to=tmp_path / "run")
    page.get_by_label("Run folder on this computer").fill(str(tmp_path / "run"))
    click(page, "Open the run")
    expect(
        page.frame_locator("iframe").get_by_text("after a flip, the difference")
    ).to_be_attached()


def test_an_upload_over_the_limit_gets_a_message(visit, tmp_path):
    page = visit("/")
    with (tmp_path / "huge.png").open("wb") as file:
        file.truncate(MAX_UPLOAD_BYTES + 1)
    with page.expect_file_chooser() as chooser:
        click(page, "Image")
    chooser.value.set_files(tmp_path / "huge.png")
    expect(page.locator(".problem")).to_contain_text("limit of 200 MB")


def test_tabs_are_apart_and_closing_one_stops_its_simulation(visit, lab):
    def is_idle():
        return psutil.Process(lab.pid).cpu_percent(0.5) < 10

    paused, running = visit("/sorn"), visit("/sorn")
    until(lambda: step_shown(paused) >= 20_000)
    pause(paused)
    click(running, "Full")
    until(lambda: step_shown(running) > 300_000)
    assert step_shown(paused) < 100_000 and not is_idle()
    running.close()
    until(is_idle)


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/static/lab.css", {}, 200),
        ("/", {"Host": "example.test"}, 403),
        ("/", {"Origin": "http://example.test"}, 403),
        ("/", {"Origin": "http://127.0.0.1:1"}, 403),
        ("/", {"Content-Length": str(2 * MAX_UPLOAD_BYTES)}, 413),
        (
            "/_nicegui_ws/socket.io/?EIO=4&transport=websocket",
            {
                "Origin": "http://example.test",
                "Connection": "Upgrade",
                "Upgrade": "websocket",
                "Sec-WebSocket-Version": "13",
                "Sec-WebSocket-Key": base64.b64encode(bytes(16)).decode(),
            },
            403,
        ),
    ],
)
def test_only_the_labs_own_pages_are_answered(lab, path, headers, status):
    cookie = answer(lab, "/?" + lab.address.split("?")[1]).getheader("Set-Cookie").split(";")[0]
    assert answer(lab, path, {"Cookie": cookie, **headers}).status == status


def answer(lab, path, headers=()):
    connection = http.client.HTTPConnection("127.0.0.1", lab.port, timeout=30)
    with contextlib.closing(connection):
        connection.request("GET", path, headers=dict(headers))
        return connection.getresponse()


@pytest.mark.parametrize(
    "path", ["/", "/analyse?token=0", "/static/lab.js", "/_nicegui_ws/socket.io/?EIO=4"]
)
def test_nothing_is_answered_without_the_token(lab, path):
    assert answer(lab, path).status == 403
    assert answer(lab, path, {"Cookie": f"poise-lab-{lab.port}=0"}).status == 403


def test_the_address_on_a_browsers_command_line_works_once():
    guarded = TestClient(
        OwnerOnly(PlainTextResponse("page"), 80, "token", "ticket"), "http://localhost"
    )
    assert guarded.get("/?token=ticket").text == "page"
    guarded.cookies.clear()
    assert guarded.get("/?token=ticket").status_code == 403
    assert guarded.get("/?token=token").text == "page"


def test_it_listens_on_loopback_only_and_names_a_busy_port(lab, cli):
    sockets = psutil.Process(lab.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    code, _, err = cli("lab", "--port", lab.port, "--no-browser")
    assert code == 1 and f"Port {lab.port} cannot be used" in err
