"""The messages above the picture: the latest on each topic."""

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFrame, QHBoxLayout

from app import theme
from app.views.controls import button
from app.views.text import plain_label

_LONGEST = 400  # characters of one message


class Notice(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.label = plain_label(wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.label.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._messages: dict[str, str] = {}
        self.setBackgroundRole(theme.TRACK)
        self.setAutoFillBackground(True)
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 2, 2, 2)
        row.addWidget(self.label, 1)
        row.addWidget(dismiss := button("Dismiss", self.clear))
        dismiss.setFlat(True)
        self.hide()

    def text(self) -> str:
        return self.label.text()

    def say(self, topic: str, message: str) -> None:
        half = _LONGEST // 2  # The cause comes last, so the middle goes.
        long = len(message) > _LONGEST
        self._messages[topic] = f"{message[:half]}…{message[-half:]}" if long else message
        self.label.setText("\n".join(filter(None, self._messages.values())))
        self.setVisible(bool(self.text()))

    def clear(self) -> None:
        self._messages.clear()
        self.say("", "")
