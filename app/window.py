"""The main window."""

import argparse
from collections.abc import Callable
from pathlib import Path

from PyQt6.QtGui import QAction, QCloseEvent
from PyQt6.QtWidgets import QFileDialog, QGridLayout, QMainWindow, QMenu, QMenuBar, QWidget

from app import theme
from app.session import Session
from app.views.panel import Panel
from app.views.stage import Stage
from app.views.status import StatusLine
from app.views.text import plain_label
from app.workers import Result, View
from recognizer.options import DEMO, Source

_TITLE = "EE-GCN Live"
_LEGEND = (
    "Orange: each joint's evidence for the leading label.   Blue: the strongest attention links."
)


class MainWindow(QMainWindow):
    def __init__(self, options: argparse.Namespace) -> None:
        super().__init__()
        self.stage, self.panel, self.status = Stage(), Panel(), StatusLine()
        self.notice = plain_label("notice")
        self.notice.setWordWrap(True)
        self._no_model = self._caution = self._message = ""
        self._arrange()
        self._add_menus()

        self.session = session = Session(options)
        session.recognition.loaded.connect(self.status.show_device)
        session.recognition.unusable.connect(self._model_failed)
        session.no_camera.connect(self._no_camera)
        session.begun.connect(self._begun)
        session.viewed.connect(self._viewed)
        session.predicted.connect(self._predicted)
        session.played.connect(self._played)
        session.failed.connect(self._failed)
        self.open(options.source)
        session.start()

    def _arrange(self) -> None:
        centre = QWidget()
        grid = QGridLayout(centre)
        grid.addWidget(self.notice, 0, 0, 1, 2)
        grid.addWidget(self.stage, 1, 0)
        grid.addWidget(plain_label("caption", _LEGEND), 2, 0)
        grid.addWidget(self.panel, 1, 1, 2, 1)
        grid.setRowStretch(1, 1)
        grid.setColumnStretch(0, 2)
        grid.setColumnStretch(1, 1)
        self.setCentralWidget(centre)
        self.setStatusBar(self.status)
        self.setStyleSheet(theme.STYLE)
        self.resize(1240, 680)

    def _add_menus(self) -> None:
        bar = QMenuBar()
        self.setMenuBar(bar)
        file, view = QMenu("&File", bar), QMenu("&View", bar)
        bar.addMenu(file)
        bar.addMenu(view)

        def add(
            menu: QMenu, text: str, keys: str, do: Callable[[], object] | None = None
        ) -> QAction:
            """Without `do`, a switch that starts on."""
            action = QAction(text, self)
            action.setShortcut(keys)
            action.setCheckable(do is None)
            action.setChecked(do is None)
            if do:
                action.triggered.connect(lambda: do())
            menu.addAction(action)
            return action

        add(file, "&Open video or skeleton file…", "Ctrl+O", self._ask_for_file)
        add(file, "&Camera", "Ctrl+K", lambda: self.open(None))
        add(file, "&Demo", "Ctrl+D", lambda: self.open(DEMO))
        add(file, "&Restart", "Ctrl+R", lambda: self.open(self.session.source))
        add(file, "&Quit", "Ctrl+Q", self.close)
        self.loop = add(view, "&Loop files", "Ctrl+L")
        self.mirror = add(view, "&Mirror the camera", "Ctrl+M")

    def open(self, source: Source | None) -> None:
        """None is the first camera."""
        self.setWindowTitle(f"{source.name} – {_TITLE}" if isinstance(source, Path) else _TITLE)
        self._caution = ""
        self._say("")
        self._blank("loading…")
        self.session.open(source)

    def show_view(self, view: View) -> None:
        self.stage.view = view
        self.stage.mirrored = self.mirror.isChecked() and isinstance(view.run.source, int)
        self.stage.update()

    def show_result(self, result: Result) -> None:
        self.stage.attention = result.prediction.attention
        self.stage.update()
        self.panel.show_prediction(result.prediction)

    def closeEvent(self, event: QCloseEvent | None) -> None:
        self.hide()  # A model that is still loading cannot be interrupted, so don't look frozen.
        self.session.close()
        super().closeEvent(event)

    def _ask_for_file(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self, "Open a video or a skeleton file")
        if name:
            self.open(Path(name))

    def _begun(self, caution: str) -> None:
        self._caution = caution
        self._say(self._message)

    def _viewed(self, view: View) -> None:
        self.status.count_frame()
        self.show_view(view)

    def _predicted(self, result: Result) -> None:
        self.status.count_prediction(result.view.moment.captured)
        self.show_result(result)

    def _played(self, main_action: str | None) -> None:
        if self.session.source != DEMO:
            self._say(
                f"Main action in this file: {main_action}"
                if main_action
                else "Nobody was seen in this file."
            )
        if self.loop.isChecked():
            self.session.open(self.session.source)

    def _no_camera(self) -> None:
        self._say(
            "No camera found, so this is the demo: a generated animation. "
            "Ctrl+K looks for a camera again, and Ctrl+O opens a video."
        )

    def _model_failed(self, message: str) -> None:
        self._no_model = message
        self.status.show_device("no model")
        self._failed(message)

    def _failed(self, message: str) -> None:
        self._say(
            ""
            if message == self._no_model
            else f"{message}. Ctrl+R tries again, and Ctrl+O opens a file."
        )
        self._blank("stopped")

    def _say(self, message: str) -> None:
        self._message = message
        text = "\n".join(filter(None, (self._no_model, self._caution, message)))
        self.notice.setText(text)
        self.notice.setVisible(bool(text))

    def _blank(self, headline: str) -> None:
        self.stage.view = self.stage.attention = None
        self.stage.update()
        self.panel.clear("no model" if self._no_model else headline)
