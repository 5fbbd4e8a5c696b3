import pytest
from lab_process import CHROMIUM, running_browser, running_lab
from playwright.sync_api import expect

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    with running_lab(tmp_path_factory.mktemp("lab")) as process:
        yield process


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        pytest.skip("chromium is not on the PATH")
    with running_browser() as started:
        yield started


@pytest.fixture
def visit(lab, browser):
    """Opens tabs. Afterwards, there must have been no error and no request to another address."""
    context, problems = browser.new_context(has_touch=True), []
    context.set_default_timeout(60_000)
    context.request.get(lab.address)
    own = (lab.url, "data:", "blob:")
    context.on("request", lambda sent: sent.url.startswith(own) or problems.append(sent.url))
    context.on("console", lambda said: is_fault(said) and problems.append(said.text))
    context.on("weberror", lambda error: problems.append(error.error))

    def open_tab(path):
        page = context.new_page()
        page.goto(lab.url + path)
        page.wait_for_function("poise.frames > 0")
        return page

    yield open_tab
    context.close()
    assert not problems
    assert "Traceback" not in lab.errors.read_text()


def is_fault(said):
    return said.type == "error" and "ERR_INTERNET_DISCONNECTED" not in said.text
