import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import settings

from recognizer.checkpoint import Checkpoint
from recognizer.formats import recording
from recognizer.options import DEFAULT_MODEL
from recognizer.runtime import Runtime
from train.datasets.archives import files_under
from train.synthesis.demo import as_recording
from train.synthesis.scripted import act

ROOT = Path(__file__).parent.parent
DATA = ROOT.parent / "shared" / "data"
FIXTURES = Path(__file__).parent / "fixtures"

settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
torch.set_num_threads(1)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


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
    import cv2

    pictures = list(pictures)
    size = pictures[0].shape[1::-1]
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), fps, size)
    for picture in pictures:
        writer.write(np.ascontiguousarray(picture[..., ::-1]))
    writer.release()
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
