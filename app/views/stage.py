"""The picture, with the skeleton and its attention on it."""

from PyQt6.QtCore import QPointF, QRectF, QSizeF, Qt
from PyQt6.QtGui import QColor, QImage, QPainter, QPainterPath, QPaintEvent, QPen
from PyQt6.QtWidgets import QWidget

from app import theme
from app.workers import View
from recognizer.prediction import Attention
from recognizer.skeleton.figure import Figure

_LINKS = 5


def _pen(colour: QColor, width: float) -> QPen:
    return QPen(colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap)


def _faded(colour: QColor, opacity: float) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), round(255 * opacity))


class Stage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.view: View | None = None
        self.attention: Attention | None = None
        self.mirrored = False
        self.setMinimumSize(320, 240)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("Picture with skeleton")

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.STAGE)
            if self.view is None:
                return
            figure, moment = self.view.figure, self.view.moment
            size = QSizeF(figure.aspect, 1)
            size.scale(QSizeF(self.size()), Qt.AspectRatioMode.KeepAspectRatio)
            box = QRectF(QPointF(), size)
            box.moveCenter(QRectF(self.rect()).center())
            if moment.pose.synthetic:
                painter.setPen(theme.EVIDENCE)
                painter.drawText(self.rect().adjusted(12, 10, 0, 0), 0, "Generated animation")
            if self.mirrored:
                painter.translate(self.width(), 0)
                painter.scale(-1, 1)
            if moment.picture is not None:
                height, width, _ = moment.picture.shape
                pixels = moment.picture.tobytes()
                image = QImage(pixels, width, height, 3 * width, QImage.Format.Format_RGB888)
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(box, image.convertToFormat(QImage.Format.Format_RGB32))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._draw(painter, figure, box)

    def _draw(self, painter: QPainter, figure: Figure, box: QRectF) -> None:
        places = [
            box.topLeft() + QPointF(x * box.width(), y * box.height())
            for x, y in figure.points.tolist()
        ]
        unit = max(box.height(), box.width()) / 260
        for pen in (_pen(_faded(theme.STAGE, 0.55), 1.7 * unit), _pen(theme.TEXT, 0.8 * unit)):
            painter.setPen(pen)
            for joint, parent in figure.layout.bones:
                if figure.seen[joint] and figure.seen[parent]:
                    painter.drawLine(places[joint], places[parent])
        if self.attention is None:
            return
        links = self.attention.strongest_links(_LINKS, figure.seen)
        for source, target, weight in links:
            start, end = places[source], places[target]
            bow = QPointF(start.y() - end.y(), end.x() - start.x()) * 0.18  # clear of the bones
            arc = QPainterPath(start)
            arc.quadTo((start + end) / 2 + bow, end)
            strength = weight / links[0][2]
            painter.strokePath(arc, _pen(_faded(theme.ACCENT, 0.9), unit * (0.2 + 0.7 * strength)))
        painter.setPen(Qt.PenStyle.NoPen)
        evidence = self.attention.joint_evidence().tolist()
        for place, seen, share in zip(places, figure.seen, evidence, strict=True):
            if seen:
                radius = unit * (1 + 3.4 * share**2)
                painter.setBrush(_faded(theme.EVIDENCE, 0.55 + 0.35 * share))
                painter.drawEllipse(place, radius, radius)
