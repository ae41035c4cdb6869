"""The five best labels."""

from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QPainter, QPaintEvent
from PyQt6.QtWidgets import QWidget

from app import theme

ROWS = 5


class Bars(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.scores: list[tuple[str, float]] = []
        self.setFixedHeight(ROWS * round(1.7 * self.fontMetrics().height()))
        self.setAccessibleName("Five best labels")

    def show_scores(self, scores: list[tuple[str, float]]) -> None:
        self.scores = scores
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        metrics, height = self.fontMetrics(), self.height() / ROWS
        names, figures = 0.36 * self.width(), metrics.horizontalAdvance(" 100% ")
        centred = Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            for i in range(ROWS):
                row = QRectF(0, i * height, self.width(), height)
                track = row.adjusted(names, 0.2 * height, -figures, -0.2 * height)
                painter.fillRect(track, theme.TRACK)
                if i < len(self.scores):
                    label, score = self.scores[i]
                    track.setWidth(track.width() * score)
                    painter.fillRect(track, theme.MUTED if i else theme.ACCENT)
                    name = metrics.elidedText(label, Qt.TextElideMode.ElideRight, int(names) - 6)
                    painter.drawText(row, centred, name)
                    painter.drawText(row, centred | Qt.AlignmentFlag.AlignRight, f"{score:.0%}")
