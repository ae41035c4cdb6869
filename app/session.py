"""The workers' lives, and their results with the stale ones taken out."""

import argparse

from PyQt6.QtCore import QObject, pyqtSignal

from app.workers import RecognitionWorker, Result, Run, SourceWorker, View
from recognizer.options import Source


class Session(QObject):
    no_camera = pyqtSignal()
    begun = pyqtSignal(str)  # a caution about this model on this source, or nothing
    viewed = pyqtSignal(View)
    predicted = pyqtSignal(Result)
    played = pyqtSignal(object)  # a file's main action, or None if nobody was seen
    failed = pyqtSignal(str)

    def __init__(self, options: argparse.Namespace) -> None:
        super().__init__()
        self._options = options
        self._run = Run(None)
        self._sources: list[SourceWorker] = []
        self.recognition = RecognitionWorker(options)
        self.recognition.begun.connect(self._begun)
        self.recognition.predicted.connect(self._predicted)
        self.recognition.played.connect(self._played)
        self.recognition.failed.connect(self._failed)
        self.recognition.unusable.connect(self.failed)

    @property
    def source(self) -> Source | None:
        return self._run.source

    def start(self) -> None:
        self.recognition.start()

    def open(self, source: Source | None) -> None:
        """Returns at once. None is the first camera, or the demo if there is none."""
        self._run.stop.set()
        self._run = Run(source)
        self._sources = [worker for worker in self._sources if not worker.isFinished()]
        worker = SourceWorker(self._run, self._options, self.recognition, self._sources[-1:])
        worker.no_camera.connect(self._no_camera)
        worker.viewed.connect(self._viewed)
        worker.failed.connect(self._failed)
        self._sources.append(worker)
        worker.start()

    def close(self) -> None:
        """Returns once every thread has ended and the camera is free."""
        self._run.stop.set()
        self.recognition.stop()
        for worker in (*self._sources, self.recognition):
            worker.wait()

    def _no_camera(self, run: Run) -> None:
        if not run.stop.is_set():
            self.no_camera.emit()

    def _begun(self, run: Run, caution: str) -> None:
        if not run.stop.is_set():
            self.begun.emit(caution)

    def _viewed(self) -> None:
        if (view := self._sources[-1].take_view()) and not view.run.stop.is_set():
            self.viewed.emit(view)

    def _predicted(self, result: Result) -> None:
        if not result.view.run.stop.is_set():
            self.predicted.emit(result)

    def _played(self, run: Run, main_action: str | None) -> None:
        if not run.stop.is_set():
            self.played.emit(main_action)

    def _failed(self, run: Run, message: str) -> None:
        if not run.stop.is_set():
            run.stop.set()
            self.failed.emit(message)
