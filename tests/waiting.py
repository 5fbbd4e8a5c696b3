import time


def until(condition, seconds=120):
    """Poll until the condition holds. The deadline only keeps a fault from hanging the suite."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(0.02)
