"""Colours. The accents are from Okabe and Ito's set, which colour-blind people can tell apart."""

from PyQt6.QtGui import QColor

BACKGROUND = QColor("#16191e")
STAGE = QColor("#0b0d10")
TRACK = QColor("#272c34")
TEXT = QColor("#e8eaed")
MUTED = QColor("#9aa3af")
ACCENT = QColor("#56b4e9")
EVIDENCE = QColor("#e69f00")

STYLE = f"""
QWidget {{ background: {BACKGROUND.name()}; color: {TEXT.name()}; }}
QMenuBar::item:selected, QMenu::item:selected {{ background: {TRACK.name()}; }}
QPushButton {{ background: {TRACK.name()}; padding: 5px 14px; }}
QLabel#action {{ font-size: 32pt; font-weight: bold; color: {MUTED.name()}; }}
QLabel#action[active="true"] {{ color: {ACCENT.name()}; }}
QLabel#caption, QStatusBar QLabel {{ color: {MUTED.name()}; }}
QLabel#framing {{ color: {EVIDENCE.name()}; }}
QLabel#notice {{ background: {TRACK.name()}; padding: 8px; }}
"""
