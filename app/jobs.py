"""Work off the GUI thread. Whatever a cancelled job still has to say is dropped."""

from __future__ import annotations

import logging
import threading
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, Generic, TypeVar

from PyQt6.QtCore import QObject, Qt, pyqtSignal

from recognizer.errors import InputError

Value = TypeVar("Value")


class Cancelled(Exception):
    """Unwinds a job that nobody waits for any more."""


def describe(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)
    logging.getLogger(__name__).error("Unexpected failure", exc_info=error)
    return f"Unexpected {type(error).__name__}: {error}"


class Jobs(QObject):
    """All of a window's threads."""

    failed = pyqtSignal(str)  # from a job that has no handler of its own
    _posted = pyqtSignal(object)

    def __init__(self) -> None:
        super().__init__()
        self.closed = False
        self._running: dict[threading.Thread, Job] = {}
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def job(self, title: str = "") -> Job:
        """One with a title is shown with its progress, and the user can cancel it."""
        return Job(self, title)

    def shown(self) -> list[Job]:
        running = [job for thread, job in self._running.items() if thread.is_alive()]
        return [job for job in running if job.title and not job.stop.is_set()]

    def start(self, job: Job, work: Callable[[], None]) -> None:
        self._running = {t: one for t, one in self._running.items() if t.is_alive()}
        if not self.closed:
            self._running[thread := threading.Thread(target=work, name="job")] = job
            thread.start()

    def post(self, call: Callable[[], object]) -> None:
        self._posted.emit(call)

    def close(self) -> None:
        """Returns once every thread has ended."""
        self.closed = True
        for job in self._running.values():
            job.cancel()
        for thread in self._running:
            thread.join()

    def _deliver(self, call: Callable[[], object]) -> None:
        if not self.closed:
            call()


class Job:
    def __init__(self, jobs: Jobs, title: str) -> None:
        self.title = title
        self.progress: float | None = None  # from 0 to 1, if it is known
        self.stop = threading.Event()
        self.on_cancel: list[Callable[[], object]] = []
        self._jobs = jobs

    def run(
        self,
        work: Callable[[], Value],
        done: Callable[[Value], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
    ) -> Job:
        """`work` gets a thread of its own, and the other two are called on the GUI thread."""
        self._jobs.start(self, partial(self.attempt, work, done, failed))
        return self

    def attempt(
        self,
        work: Callable[[], Value],
        done: Callable[[Value], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """The same, on the calling thread."""
        try:
            self.check()
            result = work()
            if done:
                self.post(done, result)
        except Exception as error:  # After a cancellation, such as Cancelled, it is dropped.
            self.post(failed or (lambda e: self._jobs.failed.emit(describe(e))), error)

    def post(self, call: Callable[..., object], *arguments: Any) -> None:
        """Call it on the GUI thread, unless the job is cancelled by then."""
        self._jobs.post(lambda: self.stop.is_set() or call(*arguments))

    def check(self) -> None:
        if self.stop.is_set():
            raise Cancelled

    def cancel(self) -> None:
        if not self.stop.is_set():
            self.stop.set()
            while self.on_cancel:
                self.on_cancel.pop()()


class Newest(Generic[Value]):
    """Hands values from any thread to the GUI's. A busy window skips some, and none pile up."""

    def __init__(self, job: Job, call: Callable[[Value], object]) -> None:
        self._job, self._call, self._lock = job, call, threading.Lock()
        self._waiting: list[Value] = []

    def __call__(self, value: Value) -> None:
        with self._lock:
            unseen, self._waiting = self._waiting, [value]
        if not unseen:
            self._job.post(self._take)

    def _take(self) -> None:
        with self._lock:
            (value,), self._waiting = self._waiting, []
        self._call(value)


class Server:
    """A thread that answers requests, and skips those that a newer one has overtaken."""

    def __init__(self, job: Job, afterwards: Callable[[], object] = lambda: None) -> None:
        self._job, self._afterwards = job, afterwards
        self._asked = threading.Event()
        self._last: object = None
        self._waiting: deque[Callable[[], object]] = deque(maxlen=1)
        job.on_cancel.append(self._asked.set)
        job.run(self._serve)

    def ask(self, work: Callable[[], Value], done: Callable[[Value], object]) -> None:
        self._last = request = object()

        def answered(value: Value) -> None:
            self._last = None if self._last is request else self._last
            done(value)

        self._waiting.append(partial(self._job.attempt, work, answered))
        self._asked.set()

    @property
    def idle(self) -> bool:
        """Whether the last request has had its answer."""
        return self._last is None

    def _serve(self) -> None:
        while self._asked.wait():
            self._asked.clear()
            if self._job.stop.is_set():
                break
            if self._waiting:
                self._waiting.pop()()
        self._afterwards()
