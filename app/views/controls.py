"""Buttons and boxes that Tab reaches. A click gives them no focus, so playback keeps its keys."""

from collections.abc import Callable, Iterable

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QComboBox, QPushButton


def button(text: str, do: Callable[[], object]) -> QPushButton:
    made = QPushButton(text)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setAutoDefault(False)
    made.clicked.connect(lambda: do())
    return made


def combo(name: str, items: Iterable[str] = ()) -> QComboBox:
    made = QComboBox()
    made.setAccessibleName(name)
    made.setPlaceholderText(name)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.addItems(items)
    return made
