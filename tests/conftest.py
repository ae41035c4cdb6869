import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import settings

from recognizer.capture import video
from recognizer.capture.frame import Frame
from recognizer.checkpoint import Checkpoint, Description
from recognizer.formats import recording
from recognizer.models import NETWORKS
from recognizer.options import DEFAULT_MODEL
from recognizer.runtime import Runtime
from recognizer.skeleton.layouts import NTU25
from recognizer.skeleton.window import Preprocessing
from train.datasets.archives import files_under
from train.synthesis.demo import as_recording
from train.synthesis.scripted import act

ROOT = Path(__file__).parent.parent
DATA = ROOT.parent / "shared" / "data"
FIXTURES = Path(__file__).parent / "fixtures"

pytest_plugins = ["tests.driving"]
settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
torch.set_num_threads(1)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """Settings, takes and recordings go to a folder of the test's own."""
    home = tmp_path_factory.mktemp("home")
    for kind in ("CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    monkeypatch.setenv("XDG_DOCUMENTS_DIR", str(home / "documents"))
    return home


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("needs the real data in ../shared/data")
    return DATA


@pytest.fixture(scope="session")
def utd_skeletons(data):
    return files_under(data / "skeletons/utd_mhad.tar.xz")[-1].parent


@pytest.fixture(scope="session")
def runtime():
    return Runtime(Checkpoint.load(DEFAULT_MODEL))


def acted(name, pace=1.0):
    """A generated recording of one action between two rests."""
    return as_recording(act(name, pace)[1])


@pytest.fixture(scope="session")
def wave_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("clips") / "a wave ✋.eegcn"
    recording.save(acted("wave"), path)
    return path


def write_video(path, pictures, fps=15):
    video.write_video((Frame(i / fps, picture) for i, picture in enumerate(pictures)), path)
    return path


def together(*clips):
    """Generated people side by side, from left to right."""
    frames = min(map(len, clips))
    arrays = {n: np.concatenate([c[:frames].arrays()[n] for c in clips]) for n in clips[0].arrays()}
    arrays["image"][..., 0] += np.linspace(-0.22, 0.22, len(clips))[:, None, None]
    return replace(clips[0][:frames], **arrays)


def sensor_model(folder, name):
    """Untrained, with the paper's preprocessing, two people and two streams."""
    p = Preprocessing(NTU25, 3, 2.0, 16, 2, fit="looped", longest=10, normalisation="ntu")
    classes, members = {"up": "up", "down": "down"}, (("joint",), ("bone",))
    description = Description(NETWORKS[name].with_blocks(2), p, classes, members, sensor_only=True)
    torch.manual_seed(0)
    Checkpoint(description, description.build()).save(path := folder / f"{name}.safetensors")
    return path


@pytest.fixture(scope="session")
def empty_video(tmp_path_factory):
    pictures = (np.full((120, 160, 3), 90 + i, np.uint8) for i in range(15))
    return write_video(tmp_path_factory.mktemp("clips") / "empty.mp4", pictures)


def python(*arguments, cwd=ROOT, display=True, before=()):
    """Run Python as a user would, and capture what it prints."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("QT_QPA")}
    environment["PYTHONPATH"] = str(ROOT)
    if not display:
        environment.pop("DISPLAY", None)
        environment.pop("WAYLAND_DISPLAY", None)
    command = [*before, sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=300
    )
