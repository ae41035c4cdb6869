"""The threads: one that finds poses in a source, and one that recognises them."""

from __future__ import annotations

import argparse
import logging
import queue
import threading
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import TYPE_CHECKING

from PyQt6.QtCore import QThread, pyqtSignal

from recognizer.errors import InputError, reading
from recognizer.options import DEMO, SENSOR_ONLY, Source
from recognizer.prediction import Prediction
from recognizer.skeleton.clip import Clip
from recognizer.skeleton.figure import Figure
from recognizer.skeleton.layouts import OPENPOSE18

if TYPE_CHECKING:
    from recognizer.capture.sources import Picture
    from recognizer.moments import Moment


_LAST_FRAME = 0.2  # seconds that it stays, so that looping a very short file is no busy loop


@dataclass(eq=False)
class Run:
    """One pass over a source. Whatever comes from a stopped run is stale."""

    source: Source | None  # None until the first camera has been looked for
    stop: threading.Event = field(default_factory=threading.Event)


@dataclass(frozen=True, eq=False)
class View:
    run: Run
    moment: Moment
    figure: Figure


@dataclass(frozen=True, eq=False)
class Result:
    view: View  # the newest frame that went into it
    prediction: Prediction


def _describe(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    logging.getLogger(__name__).error("A worker failed", exc_info=error)
    return f"Unexpected {type(error).__name__}: {error}"


class RecognitionWorker(QThread):
    """Loads the model, then takes every pose but predicts only for the newest."""

    loaded = pyqtSignal(str)  # the device, and why
    unusable = pyqtSignal(str)  # why there is no model
    begun = pyqtSignal(Run, str)  # what the user should know about this model on this source
    predicted = pyqtSignal(Result)
    played = pyqtSignal(Run, object)  # the run's main action, or None
    failed = pyqtSignal(Run, str)

    def __init__(self, options: argparse.Namespace) -> None:
        super().__init__()
        self.ready = threading.Event()
        self.layout = OPENPOSE18
        self._options = options
        self._inbox: queue.SimpleQueue[tuple[Run, View | None] | None] = queue.SimpleQueue()

    def submit(self, run: Run, view: View | None) -> None:
        """None ends the run."""
        self._inbox.put((run, view))

    def stop(self) -> None:
        self._inbox.put(None)

    def run(self) -> None:
        runtime = None
        try:
            import torch

            from recognizer.checkpoint import Checkpoint
            from recognizer.device import choose_device
            from recognizer.moments import name_of, through_mediapipe
            from recognizer.runtime import Runtime
            from recognizer.streaming import ActionStream

            torch.set_num_threads(1)  # One window is small, and MediaPipe needs the other cores.
            choice = choose_device(self._options.device)
            runtime = Runtime(Checkpoint.load(self._options.model), choice.device)
            self.layout = runtime.description.preprocessing.layout
            self.loaded.emit(str(choice))
        except Exception as error:
            self.unusable.emit(_describe(error))
        self.ready.set()
        current = None
        while (waiting := self._take_all()) is not None:
            for run, group in groupby(waiting, key=lambda item: item[0]):
                items = [view for _, view in group]
                if runtime is None or run.stop.is_set():
                    continue
                if run is not current:
                    current, stream = run, ActionStream(runtime)
                    doubtful = runtime.description.sensor_only and through_mediapipe(
                        run.source or 0
                    )
                    self.begun.emit(run, SENSOR_ONLY * doubtful)
                try:
                    if views := [view for view in items if view]:
                        with reading(name_of(run.source or 0)):
                            poses = Clip.join([view.moment.pose for view in views])
                            for prediction in stream.push(poses, live=True):
                                self.predicted.emit(Result(views[-1], prediction))
                    if items[-1] is None:
                        self.played.emit(run, next((label for label, _ in stream.top()), None))
                except Exception as error:
                    self.failed.emit(run, _describe(error))

    def _take_all(self) -> list[tuple[Run, View | None]] | None:
        items = [self._inbox.get()]
        items += [self._inbox.get() for _ in range(self._inbox.qsize())]
        return None if None in items else [item for item in items if item]


class SourceWorker(QThread):
    """Runs MediaPipe on one source's newest frames. Capture has a thread of its own below it."""

    no_camera = pyqtSignal(Run)
    viewed = pyqtSignal()  # `take_view` has something
    failed = pyqtSignal(Run, str)

    def __init__(
        self,
        run: Run,
        options: argparse.Namespace,
        recognition: RecognitionWorker,
        previous: list[SourceWorker],
    ) -> None:
        super().__init__()
        self._run, self._options = run, options
        self._recognition, self._previous = recognition, previous
        self._lock = threading.Lock()
        self._view: View | None = None
        self._posed: View | None = None  # the newest frame that MediaPipe has finished

    def take_view(self) -> View | None:
        """The newest frame. A busy window skips frames rather than letting them pile up."""
        with self._lock:
            view, self._view = self._view, None
        return view

    def _show(self, view: View) -> None:
        with self._lock:
            unseen, self._view = self._view, view
        if unseen is None:
            self.viewed.emit()

    def _preview(self, picture: Picture) -> None:
        """A picture is shown as it is captured, under the newest skeleton, so it never waits."""
        if posed := self._posed:
            self._show(replace(posed, moment=replace(posed.moment, picture=picture)))

    def run(self) -> None:
        run = self._run
        while self._previous:  # One of them may still hold the camera.
            self._previous.pop().wait()
        self._recognition.ready.wait()
        if run.stop.is_set():
            return
        try:
            from recognizer.capture.sources import first_camera
            from recognizer.moments import moments

            source = first_camera() if run.source is None else run.source
            run.source = DEMO if source is None else source
            if source is None:
                self.no_camera.emit(run)
            options = self._options
            found = moments(run.source, options.fps, options.pose_model, run.stop, self._preview)
            with closing(found):
                for moment in found:
                    view = View(run, moment, Figure.of(moment.pose, self._recognition.layout))
                    self._recognition.submit(run, view)
                    if moment.picture is None or self._posed is None:
                        self._show(view)
                    self._posed = view
            run.stop.wait(_LAST_FRAME)
            self._recognition.submit(run, None)
        except Exception as error:
            self.failed.emit(run, _describe(error))
