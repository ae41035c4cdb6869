"""Controls that Tab reaches. A click gives them no focus, so playback keeps its keys."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from PyQt6.QtCore import QEvent, QObject, Qt
from PyQt6.QtGui import QKeyEvent
from PyQt6.QtWidgets import QComboBox, QPushButton, QWidget

Control = TypeVar("Control", bound=QWidget)


class _OwnKeys(QObject):
    """A control that has the focus gets the keys that work it, and playback does not."""

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.ShortcutOverride:
            return False
        event.setAccepted(event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Left, Qt.Key.Key_Right))
        return event.isAccepted()


def tabbed(control: Control) -> Control:
    control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    control.installEventFilter(_OwnKeys(control))
    return control


def button(text: str, do: Callable[[], object] | None = None) -> QPushButton:
    made = tabbed(QPushButton(text))
    made.setAutoDefault(False)
    if do:
        made.clicked.connect(lambda: do())
    return made


def combo(name: str, items: Iterable[str] = ()) -> QComboBox:
    made = tabbed(QComboBox())
    made.setAccessibleName(name)
    made.setPlaceholderText(name)
    made.addItems(items)
    return made
