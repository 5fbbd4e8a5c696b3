"""The thread that owns a live simulation."""

import logging
import math
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from poise.lab.live.simulation import Simulation

Result = TypeVar("Result")
_TURN_SECONDS = 0.016


class Worker:
    """While `running`, advances a simulation in short turns; between them, does as asked.

    `speed` is in steps a second and may be infinite. Up to step `hurry_to`, it runs flat out.
    If a turn fails, it pauses and keeps the error as `failure`.
    """

    def __init__(self, make: Callable[[], Simulation], speed: float, opening: int = 0) -> None:
        """A new simulation takes its `opening` steps flat out."""
        self.speed, self.running, self.hurry_to = speed, False, 0
        self.simulation: Simulation
        self.failure: Exception | None = None
        self._stopped = False
        self._requests: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._make, self._opening, self._pace = make, opening, 100
        self.ask(self.restart).add_done_callback(lambda made: self._fail(made.exception()))
        self.thread = threading.Thread(target=self._work, name="poise live", daemon=True)
        self.thread.start()

    def restart(self) -> None:
        self.simulation, self.hurry_to = self._make(), self._opening

    def _fail(self, error: Any) -> None:
        if error is not None:
            logging.getLogger("poise").error("The live simulation failed.", exc_info=error)
            self.running, self.hurry_to, self.failure = False, 0, error

    def ask(self, task: Callable[[], Result]) -> Future[Result]:
        """Have the thread call a function. All access to `simulation` must go through here."""
        future: Future[Any] = Future()

        def answer() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(task())
                except BaseException as error:  # it is raised again where the answer is awaited
                    future.set_exception(error)

        if self._stopped:
            future.set_exception(RuntimeError("The simulation has been stopped."))
        else:
            self._requests.put(answer)
        return future

    def stop(self) -> None:
        self._stopped = True
        self._requests.put(None)

    def _work(self) -> None:
        due = time.monotonic()
        while True:
            active = self.running or self.hurry_to
            try:
                request = self._requests.get(
                    timeout=max(0, due - time.monotonic()) if active else None
                )
            except queue.Empty:
                try:
                    due = self._take_turn(due)
                except Exception as error:
                    self._fail(error)
            else:
                if request is None:
                    return
                request()

    def _take_turn(self, due: float) -> float:
        """Returns when the next is due."""
        began, model = time.monotonic(), self.simulation.model
        speed = math.inf if self.hurry_to else self.speed
        steps = math.ceil(min(self._pace, speed * _TURN_SECONDS))
        if self.hurry_to:
            steps = max(1, min(steps, self.hurry_to - model.step))
        self.simulation.advance(steps)
        if model.step >= self.hurry_to > 0:
            self.hurry_to = 0
        took = max(time.monotonic() - began, 1e-4)
        self._pace = max(1, min(int(steps * _TURN_SECONDS / took), 2 * self._pace))
        return max(due + steps / speed, began)
