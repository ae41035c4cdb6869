"""The column beside the picture: what is being done, how sure that is, and why."""

from PyQt6.QtWidgets import QVBoxLayout, QWidget

from app.views.bars import Bars
from app.views.matrix import Matrix
from app.views.text import plain_label
from recognizer.prediction import Prediction

_MATRIX = "Attention: how much each column draws on each row"
_NO_MATRIX = "This network's graph is the same for every clip, so it has no links to show"


class Panel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.action = plain_label("action")
        self.framing = plain_label("framing")
        self.bars = Bars()
        self.caption = plain_label("caption", _MATRIX)
        self.matrix = Matrix()
        column = QVBoxLayout(self)
        for widget in (self.action, self.framing, self.bars):
            column.addWidget(widget)
        column.addSpacing(8)
        column.addWidget(self.caption)
        column.addWidget(self.matrix, 1)
        self.setMinimumWidth(440)

    def show_prediction(self, prediction: Prediction) -> None:
        self._show_headline(prediction.headline, prediction.action is not None)
        hidden = prediction.hidden
        parts = " and ".join(p for p in hidden if not (p == "hips" and "legs" in hidden))
        self.framing.setText(f"{parts} out of view" if parts else "")
        self.bars.show_scores(prediction.top())
        self.matrix.show_attention(attention := prediction.attention)
        if attention:
            self.caption.setText(_NO_MATRIX if attention.graph is None else _MATRIX)

    def clear(self, headline: str) -> None:
        self.show_prediction(Prediction(0, {}))
        self._show_headline(headline, False)

    def _show_headline(self, text: str, active: bool) -> None:
        self.action.setText(text)
        if active != self.action.property("active") and (style := self.action.style()):
            self.action.setProperty("active", active)
            style.polish(self.action)
