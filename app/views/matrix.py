"""The attention matrix, with joint names on both axes."""

from typing import Any

import pyqtgraph as pg
from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QFontMetrics, QPainter

from app import theme
from recognizer.prediction import Attention
from recognizer.skeleton.layout import Layout


class _Names(pg.AxisItem):  # type: ignore[misc]
    """An axis that names every row or column, in a type small enough for all of them."""

    def __init__(self, side: str) -> None:
        super().__init__(side)
        self.names: list[str] = []

    def generateDrawSpecs(self, painter: QPainter) -> tuple[()]:
        return ()

    def drawPicture(self, painter: QPainter, *_: Any) -> None:
        size, below = self.size(), self.orientation == "bottom"
        along, across = (size.width(), size.height()) if below else (size.height(), size.width())
        step = along / max(len(self.names), 1)
        font = painter.font()
        font.setPixelSize(max(1, min(12, int(step * 0.9))))
        painter.setFont(font)
        painter.setPen(theme.MUTED)
        if below:
            painter.translate(0, across)
            painter.rotate(-90)
        for i, name in enumerate(self.names):
            flags = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            fitted = QFontMetrics(font).elidedText(
                name, Qt.TextElideMode.ElideRight, int(across) - 4
            )
            painter.drawText(QRectF(0, i * step, across - 4, step), flags, fitted)


class Matrix(pg.PlotWidget):  # type: ignore[misc]
    """A row is a joint that is listened to, a column the joint that listens."""

    def __init__(self) -> None:
        self.axes = {side: _Names(side) for side in ("left", "bottom")}
        super().__init__(background=theme.BACKGROUND, axisItems=self.axes, enableMenu=False)
        self.image = pg.ImageItem(axisOrder="row-major", colorMap=pg.colormap.get("viridis"))
        self._layout: Layout | None = None
        self.addItem(self.image)
        self.invertY()
        self.hideButtons()
        self.setMouseEnabled(False, False)
        self.axes["left"].setWidth(80)
        self.axes["bottom"].setHeight(80)
        self.setMinimumHeight(200)
        self.setAccessibleName("Attention between joints")

    def show_attention(self, attention: Attention | None) -> None:
        if attention is None or attention.graph is None:
            self.image.clear()
            return
        if attention.layout != self._layout:
            self._layout = layout = attention.layout
            names = [
                j.replace("left_", "L ").replace("right_", "R ").replace("_", " ")
                for j in layout.joints
            ]
            for axis in self.axes.values():
                axis.names, axis.picture = names, None
                axis.update()
            self.setRange(QRectF(0, 0, len(layout), len(layout)), padding=0)
        self.image.setImage(attention.graph, levels=(0, float(attention.graph.max())))
