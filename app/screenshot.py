"""`--screenshot`: play a file once, and save the window as it was at the strongest action."""

from pathlib import Path

from app.window import MainWindow
from app.workers import Result


class Screenshot:
    def __init__(self, window: MainWindow, path: Path) -> None:
        self.failure: str | None = f"{path}: the window was closed before the file had played"
        self._window, self._path = window, path
        self._best: dict[str | None, tuple[float, Result]] = {}
        window.loop.setChecked(False)
        window.session.predicted.connect(self._consider)
        window.session.played.connect(self._save)
        window.session.failed.connect(self._finish)

    def _consider(self, result: Result) -> None:
        label, score = next(iter(result.prediction.scores.items()), (None, 0.0))
        strength = score + (result.prediction.action == label)
        if strength > self._best.get(label, (-1.0,))[0]:
            self._best[label] = strength, result

    def _save(self, main_action: str | None) -> None:
        if best := self._best.get(main_action):
            self._window.show_view(best[1].view)
            self._window.show_result(best[1])
        saved = self._window.grab().save(str(self._path), "PNG")
        self._finish(None if saved else f"{self._path}: cannot be written")

    def _finish(self, failure: str | None) -> None:
        self.failure = failure
        self._window.close()
