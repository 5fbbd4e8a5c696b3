import base64
import contextlib
import http.client
import itertools
import time
from unittest.mock import Mock

import psutil
import pytest
from lab_process import click, pause, step_shown, upload
from playwright.sync_api import expect
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient
from waiting import until

from poise.lab.guard import MAX_UPLOAD_BYTES, OwnerOnly
from poise.lab.keeping import Keeper
from poise.lab.layout import PAGES


def test_work_outlasts_navigation_a_reload_and_a_lost_connection(visit, tmp_path):
    def go(name):
        page.get_by_role("link", name=name).click()
        page.wait_for_function("poise.frames > 0")

    page = visit("/")
    click(page, "Learn")
    expect(page.locator(".card.memory")).to_have_count(11)
    go("Analyse")
    (tmp_path / "counts.csv").write_text("count\n" + "3\n0\n1\n" * 1000)
    upload(page, "Upload recordings", tmp_path / "counts.csv")
    expect(page.get_by_role("status")).to_contain_text("counts.csv")
    go("SORN")
    page.get_by_role("switch", name="STDP", exact=True).click()
    click(page, "Gaussian")
    expect(counted := page.locator("[data-view=counted]")).to_contain_text("gaussian input")
    step = step_shown(page)

    page.go_back()
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(page.get_by_role("status")).to_contain_text("counts.csv")
    go("Memory")
    page.reload()
    expect(page.locator(".card.memory")).to_have_count(11)
    go("SORN")
    expect(page.locator("[data-view=status]")).to_contain_text("paused")
    assert step <= (step := step_shown(page)) and "STDP off" in counted.inner_text()
    expect(page.get_by_role("switch", name="STDP", exact=True)).not_to_be_checked()

    page.context.set_offline(True)
    page.evaluate("socket.io.engine.close()")
    time.sleep(6)  # for the server to give the connection up
    with page.expect_navigation():
        page.context.set_offline(False)
    expect(counted).to_contain_text("gaussian input")
    assert step_shown(page) == step and not page.locator(".problem").inner_text()


def test_a_page_says_when_its_work_could_not_be_kept(visit):
    page = visit("/")
    page.evaluate("sessionStorage.setItem('poise /rewiring', 'a tab of an earlier lab')")
    page.get_by_role("link", name="Rewiring").click()
    expect(page.locator(".problem")).to_contain_text("could not be kept")


def test_kept_work_ends_when_it_is_old_or_takes_too_much_and_never_while_shown(monkeypatch):
    clock = Mock(monotonic=itertools.count(1).__next__)
    monkeypatch.setattr("poise.lab.keeping.time", clock)
    keeper, works = Keeper(seconds=100, n_bytes=25), [Mock(n_bytes=10) for _ in range(4)]
    for tab, work in enumerate(works):
        keeper.show((tab, "page"), work, visitor := Mock())
        keeper.leave((tab, "page"), visitor if tab else "another visitor")
    assert [work.close.called for work in works] == [False, True, False, False]
    assert keeper.find(("restored", "page"), (2, "page")) is works[2]
    assert keeper.find(("copy", "page"), (0, "page")) is None
    clock.monotonic = lambda: 1000
    keeper.tidy()
    assert [work.close.called for work in works] == [False, True, True, True]


# What sticks out of the window or of its own box, and boxes that lie on each other.
FLAWS = """() => {
  const all = (kinds) => [...document.querySelectorAll(kinds)].filter((el) => el.checkVisibility());
  const boxes = all("section, figure, .message, .cards, .boxed, .tried, iframe");
  const parts = all("html, nav, .card, .q-btn__content, .status, .q-field__label, .scroll");
  const cut = [...boxes, ...parts].filter((each) => each.scrollWidth > each.clientWidth + 1);
  const overlaps = (one, other) => {
    const [a, b] = [one, other].map((each) => each.getBoundingClientRect());
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  };
  const onTop = boxes.filter((one, k) => boxes.slice(k + 1).some((other) => overlaps(one, other)));
  return [...cut, ...onTop].map((each) => each.className + ": " + each.innerText.slice(0, 40));
}"""


@pytest.mark.parametrize("path", PAGES.values())
def test_nothing_overlaps_or_is_cut_off(visit, path):
    page = visit(path)
    if path == "/":
        click(page, "Compare rules")
    if waited_for := {"/": ".card.rule", "/analyse": "iframe"}.get(path):
        expect(page.locator(waited_for).first).to_be_visible()
    for width in (768, 1024, 1280):
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate(FLAWS) == [], width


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
    step = step_shown(paused)
    click(running, "Full")
    until(lambda: step_shown(running) > 300_000)
    assert step_shown(paused) == step and not is_idle()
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
