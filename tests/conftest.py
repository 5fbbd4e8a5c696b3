import importlib
import os
from pathlib import Path

import pytest
from hypothesis import settings

from poise.cli import main
from poise.core import models

os.environ["MPLBACKEND"] = "Agg"
os.environ.setdefault("KERAS_BACKEND", "jax")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"No test may be skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def public_data():
    if "POISE_DATA" not in os.environ:
        pytest.skip("POISE_DATA does not name the folder of public data")
    return Path(os.environ["POISE_DATA"]).resolve()


@pytest.fixture
def cli(capsys):
    """Run a command in this process; returns its exit code, output and error output."""

    def run(*arguments):
        capsys.readouterr()
        code = 0
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code or 0
        out, err = capsys.readouterr()
        return (1, out, err + code) if isinstance(code, str) else (code, out, err)

    return run


@pytest.fixture
def write(tmp_path):
    """Put text or bytes into a file, and return its path."""

    def to_file(content, name="recording.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return to_file


@pytest.fixture(autouse=True)
def doors_closed_again(monkeypatch):
    """What one test declares, no other sees."""
    for module in ("poise.analysis.measures.declaring", "poise.readers.layouts.declaring"):
        declaring = importlib.import_module(module)
        monkeypatch.setattr(declaring, "_declared", dict(declaring._declared))
    before = set(models._registered)
    yield
    models._registered[:] = [
        cls for cls in models._registered if cls in before or models.is_built_in(cls)
    ]


@pytest.fixture(params=["whole rows", "packed"])
def either_layout(request, monkeypatch):
    """A SORN's matrices are packed in large networks only."""
    if request.param == "packed":
        monkeypatch.setattr("poise.sorn.state._PACKED_FROM", {"ee": 0, "ei": 0})
