"""The real window with its real threads. Only the camera's driver is replaced."""

import threading
import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PyQt6.QtCore import Qt, QThread

from app.launch import parser
from app.window import MainWindow
from recognizer.capture import sources
from recognizer.capture.pose import PoseEstimator
from recognizer.checkpoint import Checkpoint, Description
from recognizer.formats import recording
from recognizer.models import NETWORKS
from recognizer.runtime import Runtime
from recognizer.skeleton.layouts import NTU25
from recognizer.skeleton.window import Preprocessing
from tests import sets
from tests.conftest import acted

PATIENCE = 30_000


@pytest.fixture
def start(qtbot):
    windows = []

    def open_window(*arguments):
        windows.append(window := MainWindow(parser().parse_args(list(map(str, arguments)))))
        qtbot.addWidget(window)
        window.show()
        return window

    yield open_window
    for window in windows:
        window.close()
        assert window.session.recognition.isFinished()
    assert "capture" not in [thread.name for thread in threading.enumerate()]


@pytest.fixture
def shows(qtbot):
    def wait(label, text):
        qtbot.waitUntil(lambda: text in label.text(), timeout=PATIENCE)

    return wait


@pytest.fixture
def camera(monkeypatch):
    """One camera, at index 4, that looks at a wall."""
    state = SimpleNamespace(plugged=True, users=0)

    class Driver:
        def __init__(self, index):
            self.open = state.plugged and index == 4
            state.users += self.open

        def isOpened(self):
            return self.open

        def read(self):
            time.sleep(1 / 30)
            return state.plugged, np.full((120, 160, 3), 99, np.uint8)

        def release(self):
            state.users -= self.open

    monkeypatch.setattr(sources.cv2, "VideoCapture", Driver)
    monkeypatch.setattr(
        sources, "enumerate_cameras", lambda: [SimpleNamespace(index=i) for i in (1, 4)]
    )
    return state


def test_an_action_with_its_attention_from_off_the_gui_thread(start, shows, wave_file, monkeypatch):
    threads, run = set(), Runtime.run
    monkeypatch.setattr(Runtime, "run", lambda *a: threads.add(QThread.currentThread()) or run(*a))
    window = start(wave_file)
    assert window.isVisible() and window.panel.action.text() == "loading…"
    shows(window.panel.action, "wave")
    assert threads == {window.session.recognition}
    assert len(window.panel.bars.scores) == 5 and window.panel.bars.scores[0][0] == "wave"
    np.testing.assert_array_equal(window.panel.matrix.image.image, window.stage.attention.graph)
    assert "R wrist" in window.panel.matrix.axes["left"].names
    with_attention = window.stage.grab().toImage()
    window.stage.attention = None
    assert window.stage.grab().toImage() != with_attention
    for part in ("fps", "latency", "("):
        shows(window.status.label, part)


def test_a_real_video(start, shows, data):
    window = start(data / "videos/utd_mhad/a3_s2_t1_color.mp4")
    shows(window.panel.action, "wave")
    assert window.stage.view.moment.picture.shape == (480, 640, 3) and not window.stage.mirrored
    shows(window.notice, "Main action in this file: wave")


def test_framing_and_then_nobody(start, shows, tmp_path):
    clip = acted("wave")
    confidence = clip.confidence.copy()
    confidence[..., clip.layout.find("knee", "ankle")] = confidence[:, 70:] = 0
    recording.save(replace(clip, confidence=confidence), tmp_path / "leaves.eegcn")
    window = start(tmp_path / "leaves.eegcn")
    shows(window.panel.action, "wave")
    assert window.panel.framing.text() == "legs out of view"
    shows(window.panel.action, "no person")
    assert not window.panel.bars.scores and not window.panel.framing.text()
    assert window.stage.attention is None and window.panel.matrix.image.image is None


def test_no_camera_plays_the_demo(start, shows, camera):
    camera.plugged = False
    window = start()
    shows(window.notice, "No camera found")
    shows(window.panel.action, "wave")
    assert "generated" in window.notice.text() and window.stage.view.moment.pose.synthetic


def test_a_camera_that_is_lost_comes_back_and_is_freed(start, shows, camera, qtbot):
    window = start()
    shows(window.panel.action, "no person")
    qtbot.waitUntil(lambda: window.stage.mirrored)
    assert camera.users == 1
    camera.plugged = False
    shows(window.notice, "camera 4: stopped sending pictures")
    assert camera.users == 0 and window.stage.view is None
    camera.plugged = True
    with qtbot.waitActive(window):
        window.activateWindow()
    qtbot.keyClick(window, Qt.Key.Key_R, Qt.KeyboardModifier.ControlModifier)
    shows(window.panel.action, "no person")
    window.close()
    assert camera.users == 0


def test_a_bad_file_leaves_the_window_usable(start, shows, wave_file, empty_video, tmp_path):
    (bad := tmp_path / "<b>bad.mp4").write_text("no video")
    window = start(bad)
    shows(window.notice, "<b>bad.mp4: not a video")
    assert window.notice.textFormat() == Qt.TextFormat.PlainText
    for source in [empty_video, bad, wave_file] * 5:
        window.open(source)
    shows(window.panel.action, "wave")
    assert not window.notice.isVisible()


def test_a_bad_model_is_named_and_the_picture_still_plays(start, shows, wave_file, qtbot):
    window = start(wave_file, "--model", __file__)
    shows(window.notice, "not an EE-GCN Live checkpoint")
    qtbot.waitUntil(lambda: window.stage.view is not None, timeout=PATIENCE)
    assert window.panel.action.text() == "no model"


def sensor_model(path, name):
    """Untrained, with the paper's preprocessing, two people and two streams."""
    p = Preprocessing(NTU25, 3, 2.0, 16, 2, fit="looped", longest=10, normalisation="ntu")
    classes, members = {"up": "up", "down": "down"}, (("joint",), ("bone",))
    description = Description(NETWORKS[name].with_blocks(2), p, classes, members, sensor_only=True)
    Checkpoint(description, description.build()).save(path / "model.safetensors")
    return path / "model.safetensors"


@pytest.mark.parametrize("name", NETWORKS)
def test_every_network_runs_in_the_window(start, qtbot, wave_file, tmp_path, name):
    window = start(wave_file, "--model", sensor_model(tmp_path, name))
    qtbot.waitUntil(lambda: window.stage.attention is not None, timeout=PATIENCE)
    assert {label for label, _ in window.panel.bars.scores} == {"up", "down"}
    assert not window.grab().isNull()
    fixed_graph = "st-gcn" in name
    assert (window.panel.matrix.image.image is None) == fixed_graph
    assert ("no links" in window.panel.caption.text()) == fixed_graph


def test_a_sensors_model_gets_a_caution_on_a_camera_only(start, shows, camera, tmp_path, qtbot):
    window = start("--model", sensor_model(tmp_path, "agcn"))
    shows(window.notice, "unreliable")
    window.open(sets.write_ntu(tmp_path / "own.skeleton", sets.motion(0)))
    qtbot.waitUntil(lambda: bool(window.panel.bars.scores), timeout=PATIENCE)
    assert "unreliable" not in window.notice.text()


def test_the_picture_does_not_wait_for_a_slow_model(start, wave_file, qtbot, monkeypatch):
    go_on, run, shown = threading.Event(), Runtime.run, []
    monkeypatch.setattr(Runtime, "run", lambda *a: go_on.wait(PATIENCE / 1000) and run(*a))
    window = start(wave_file)
    window.session.viewed.connect(shown.append)
    qtbot.waitUntil(lambda: len(shown) > 30, timeout=PATIENCE)
    assert not window.panel.bars.scores
    go_on.set()
    qtbot.waitUntil(lambda: bool(window.panel.bars.scores), timeout=PATIENCE)


def test_the_picture_does_not_wait_for_mediapipe(start, shows, camera, qtbot, monkeypatch):
    window, go_on, find, shown = start(), threading.Event(), PoseEstimator.find, []
    shows(window.panel.action, "no person")
    monkeypatch.setattr(PoseEstimator, "find", lambda *a: (go_on.wait(60), find(*a))[1])
    window.session.viewed.connect(shown.append)
    qtbot.waitUntil(lambda: len(shown) > 10, timeout=PATIENCE)
    go_on.set()


def test_closing_while_it_loads(start, camera):
    start().close()
    assert camera.users == 0
