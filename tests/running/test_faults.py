import errno
import os
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from recordings import assert_same_run
from waiting import until

import poise
from poise.running import folders, loop

ENDLESS = """
import sys, poise.running.loop
poise.running.loop.COMMIT_SECONDS = 0
poise.running.loop._HELD_BYTES = 50_000
poise.run(poise.Sorn(40, seed=1), 10**9, to=sys.argv[1])
"""


def network():
    return poise.Sorn(40, seed=1)


@pytest.fixture
def writer(tmp_path):
    """Another process, in the middle of a run into tmp_path."""
    network().advance(0)
    command = [sys.executable, "-c", ENDLESS, tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            until(lambda: process.poll() is not None or len(list(tmp_path.glob("*.h5"))) >= 4)
            assert process.poll() is None
            yield process
        finally:
            process.kill()


@pytest.fixture
def folder(tmp_path):
    poise.run(network(), 1000, to=tmp_path)
    poise.resume(tmp_path, 2000)
    return tmp_path


def assert_resumes_exactly(folder):
    stop = poise.load(folder).stop + 3000
    resumed, unbroken = poise.resume(folder, stop), poise.run(network(), stop)
    np.testing.assert_array_equal(resumed.activity, unbroken.activity)
    np.testing.assert_equal(resumed.model().state(), unbroken.model().state())


def test_a_killed_run_resumes_exactly(writer, tmp_path):
    writer.kill()
    writer.wait()
    assert_resumes_exactly(tmp_path)
    assert not list(tmp_path.glob(".*.tmp"))


def test_ctrl_c_saves_and_says_how_to_go_on(writer, tmp_path):
    writer.send_signal(signal.SIGINT)
    message = writer.communicate(timeout=60)[1]
    assert f"safe up to step {poise.load(tmp_path).stop:,}. Go on with: poise resume" in message
    assert_resumes_exactly(tmp_path)


def test_ctrl_c_loses_no_step(tmp_path):
    net = network()
    with pytest.raises(KeyboardInterrupt):
        poise.run(net, 10**8, to=tmp_path, progress=lambda _: signal.raise_signal(signal.SIGINT))
    assert 0 < poise.load(tmp_path).stop == net.step < 10**8


def test_two_processes_cannot_write_one_folder_but_one_can_read_it(writer, tmp_path):
    with pytest.raises(ValueError, match="Another process is writing"):
        poise.resume(tmp_path)
    with pytest.raises(ValueError, match="Another process is writing"):
        poise.run(network(), 10, to=tmp_path, overwrite=True)
    seen = poise.load(tmp_path)
    assert len(seen.activity) == seen.stop > 0


def test_a_full_disk_loses_nothing_that_was_committed(tmp_path, monkeypatch):
    def fsync(descriptor):
        if len(list(tmp_path.glob("*.h5"))) > 3:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space") as caught:
        patch.setattr(loop, "_HELD_BYTES", 0)
        patch.setattr(os, "fsync", fsync)
        poise.run(network(), 5000, to=tmp_path)
    assert "safe up to step" in caught.value.__notes__[0]
    assert_same_run(poise.resume(tmp_path), poise.run(network(), 5000))


def test_a_run_is_replaced_only_when_asked_and_other_files_stay(folder):
    (folder / "notes.txt").write_text("mine")
    old = poise.load(folder)
    with pytest.raises(ValueError, match="already holds a run"):
        poise.run(network(), 10, to=folder)
    assert poise.load(folder).stop == 2000
    assert poise.run(network(), 10, to=folder, overwrite=True).stop == 10
    assert (folder / "notes.txt").read_text() == "mine"
    with pytest.raises(ValueError, match="overwritten"):
        _ = old.activity


def test_any_changed_byte_or_cut_is_named(folder):
    part, rng = folder / "part-000001.h5", np.random.default_rng(0)
    sound = part.read_bytes()
    for place in [0, 20, 511, *rng.integers(len(sound), size=30)]:
        flipped = sound[:place] + bytes([sound[place] ^ 1]) + sound[place + 1 :]
        for damaged in (flipped, sound[:place]):
            part.write_bytes(damaged)
            with pytest.raises(ValueError, match=r"part-000001\.h5 is damaged"):
                poise.load(folder)


def test_a_missing_or_foreign_part_is_named(folder, tmp_path_factory):
    other = poise.run(network(), 1000, to=tmp_path_factory.mktemp("other")).folder
    (folder / "part-000001.h5").unlink()
    with pytest.raises(ValueError, match=r"part-000001\.h5 is missing"):
        poise.load(folder)
    (other / "part-000001.h5").rename(folder / "part-000001.h5")
    with pytest.raises(ValueError, match=r"part-000001\.h5 does not continue"):
        poise.load(folder)


def test_a_later_format_is_refused(folder, monkeypatch):
    monkeypatch.setattr(folders, "FORMAT_VERSION", 0)
    with pytest.raises(ValueError, match="Upgrade poise"):
        poise.load(folder)


def test_a_folder_that_is_no_run_is_left_alone(tmp_path):
    with pytest.raises(ValueError, match="has no part"):
        poise.resume(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_file_system_that_cannot_lock_or_sync_a_folder_is_written_to(
    tmp_path, monkeypatch, caplog
):
    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))

    def flock(*_):
        raise OSError(errno.ENOLCK, os.strerror(errno.ENOLCK))

    monkeypatch.setattr(os, "fsync", fsync)
    monkeypatch.setattr("fcntl.flock", flock)
    assert_same_run(poise.run(network(), 500, to=tmp_path), poise.run(network(), 500))
    assert "has no locks" in caplog.text


@pytest.mark.parametrize("make", [network, lambda: poise.Rewiring(50, seed=1)])
@pytest.mark.parametrize(
    "intrude",
    [
        lambda net: poise.run(net, 10),
        lambda net: net.advance(10),
        lambda net: net.change(),
        lambda net: net.copy(),
        lambda net: setattr(net, "spikes", net.spikes),
    ],
)
def test_a_second_thread_is_refused_while_one_runs_a_network(make, intrude):
    net, errors = make(), []
    with ThreadPoolExecutor(1) as other:
        recording = poise.run(
            net, 1000, progress=lambda _: errors.append(other.submit(intrude, net).exception())
        )
        assert errors and all("Another thread" in str(error) for error in errors)
        assert_same_run(recording, poise.run(make(), 1000))
        other.submit(intrude, net).result()
