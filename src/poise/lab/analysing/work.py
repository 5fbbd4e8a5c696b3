"""One tab's analyses. They go on, in order, whether or not a page shows them."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from poise.core.errors import InputError
from poise.lab.analysing.material import EXAMPLES, Material
from poise.lab.analysing.questions import asked_by, in_plain_words
from poise.lab.analysing.results import Result, result_of
from poise.lab.mistakes import USERS_MISTAKES, without_folder

_ONE_AT_A_TIME = ThreadPoolExecutor(1)  # matplotlib's settings are shared between threads
_BYTES_A_VALUE = 40


@dataclass(frozen=True)
class Try:
    part: str
    settings: dict[str, Any]
    row: dict[str, str]


class AnalysisWork:
    def __init__(self) -> None:
        self.version = 0
        """Rises with every change of what there is to show."""
        self.typed_path, self._waiting = "", 0
        self._show(Material(next(iter(EXAMPLES))))
        self.open(self.material)

    def _show(self, material: Material) -> None:
        self.fields: dict[str, Any] = {}
        """As they are typed."""
        self._clear()
        self.material, self.part = material, ""
        self.version += 1

    def _clear(self) -> None:
        self.result: Result | None = None
        self.shown: Try | None = None
        self.tries: list[Try] = []
        self.html = ""

    def open(self, material: Material) -> None:
        """The data before stay until these have been read."""
        self.opened = material
        """What questions are about. Once it is read, it is the `material` too."""
        self.read({})

    def read(self, settings: dict[str, Any]) -> None:
        """The `settings` are for the `material`, and reach no other."""
        opened, is_new = self.opened, self.opened is not self.material
        if not is_new:
            self._clear()

        def first_look() -> None:
            opened.read()
            if opened is self.opened:
                if opened is not self.material:
                    self._show(opened)
                self.part = next(iter(opened.parts), "")
                self._analyse(opened, self.part, {} if is_new else settings)

        self._queue(opened, "Reading…", first_look)

    def analyse(self, settings: dict[str, Any]) -> None:
        material, part = self.material, self.part
        if material.parts or material.requests or material.sheet:
            self._queue(material, "Analysing…", lambda: self._analyse(material, part, settings))

    def _analyse(self, material: Material, part: str, settings: dict[str, Any]) -> None:
        result = result_of(material, part, settings)
        tried = Try(part, settings, result.row)
        if result.row and tried not in self.tries:
            self.tries = [*self.tries, tried]
        self.result, self.shown, self.html = result, tried, ""
        self.version += 1
        if self._waiting == 1:  # else it would be replaced at once
            self.html = result.html()

    def _queue(self, material: Material, status: str, task: Callable[[], None]) -> None:
        self.status, self.problem = status, ""
        self._waiting += 1
        self.version += 1

        def attempt() -> None:
            try:
                if material in (self.material, self.opened):
                    task()
            except Exception as error:
                if not isinstance(error, USERS_MISTAKES):
                    logging.getLogger("poise").exception("The analysis failed.")
                message = without_folder(error, material.folder)
                material.asked = list(dict.fromkeys([*material.asked, *asked_by(message)]))
                if material in (self.material, self.opened):
                    self.problem = in_plain_words(message)
            finally:
                self._waiting -= 1
                self.status = self.status if self._waiting else ""
                self.version += 1

        _ONE_AT_A_TIME.submit(attempt)

    def with_result(self, task: Callable[[Result], Any]) -> Future[Any]:
        """After all that is under way."""

        def when_due() -> Any:
            if self.result is None:
                raise InputError("There is no result to export yet.")
            return task(self.result)

        return _ONE_AT_A_TIME.submit(when_due)

    @property
    def n_bytes(self) -> int:
        """Roughly: the data, and the arrays that an assessment derives from them."""
        sources = self.material.parts.values()
        held = sum(
            getattr(value, "nbytes", 0)
            for own in sources
            for value in getattr(own, "__dict__", {}).values()
        )
        found = self.result and self.result.assessment
        bins = found.counts.values.size + found.state.counts.values.size if found else 0
        return 2 * held + _BYTES_A_VALUE * bins + len(self.html)

    def pause(self) -> None:
        pass

    def close(self) -> None:
        self.material.scratch.cleanup()
        self.opened.scratch.cleanup()
