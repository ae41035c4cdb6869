"""MediaPipe's pose landmarker, on the weights inside its own wheel."""

import io
import zipfile
from contextlib import nullcontext
from functools import cache
from importlib.resources import files
from pathlib import Path

import mediapipe as mp
import numpy as np
from mediapipe.tasks.python import BaseOptions, vision
from mediapipe.tasks.python.metadata.metadata_writers.metadata_writer import MetadataWriter

from recognizer.capture.frame import Frame
from recognizer.capture.quiet import quiet_stderr
from recognizer.capture.tracker import PEOPLE
from recognizer.errors import reading
from recognizer.skeleton.clip import Clip
from recognizer.skeleton.layouts import MEDIAPIPE33

# Name in the bundle: (file in the wheel, input mean, input standard deviation, outputs).
_NETWORKS = {
    "pose_detector.tflite": ("pose_detection/pose_detection.tflite", 127.5, 127.5, 2),
    "pose_landmarks_detector.tflite": ("pose_landmark/pose_landmark_full.tflite", 0, 255, 5),
}


@cache
def _bundle() -> bytes:
    """A Tasks bundle made in memory, so that nothing is downloaded."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as bundle:
        for name, (file, mean, deviation, outputs) in _NETWORKS.items():
            weights = (files("mediapipe") / "modules" / file).read_bytes()
            writer = MetadataWriter.create(bytearray(weights)).add_general_info(name)
            writer.add_image_input([mean], [deviation])
            for _ in range(outputs):
                writer.add_feature_output()
            bundle.writestr(name, bytes(writer.populate()[0]))
    return archive.getvalue()


class PoseEstimator:
    """Finds the people in the frames of one source. Close it after use."""

    _will_warn = True  # MediaPipe logs a harmless warning at the first person that a process sees.

    def __init__(self, task_file: Path | None = None) -> None:
        with reading(task_file or "MediaPipe"), quiet_stderr():
            bundle = task_file.read_bytes() if task_file else _bundle()
            # Asked for more people than two, it misses those who are there far more often.
            options = vision.PoseLandmarkerOptions(
                BaseOptions(model_asset_buffer=bundle), vision.RunningMode.VIDEO, num_poses=PEOPLE
            )
            self._landmarker = vision.PoseLandmarker.create_from_options(options)
            self._milliseconds = -1
            self.find(Frame(0, np.zeros((64, 64, 3), np.uint8)))  # Its networks load on first use.

    def find(self, frame: Frame) -> Clip:
        """One frame with everybody in it (M may be 0), in no particular order."""
        self._milliseconds = max(self._milliseconds + 1, round(frame.time * 1000))
        picture = mp.Image(mp.ImageFormat.SRGB, frame.picture)
        with quiet_stderr() if PoseEstimator._will_warn else nullcontext():
            found = self._landmarker.detect_for_video(picture, self._milliseconds)
        if found.pose_landmarks:
            PoseEstimator._will_warn = False
        values = np.array(
            [
                [(p.x, p.y, p.z, w.x, w.y, w.z, p.visibility) for p, w in zip(*both, strict=True)]
                for both in zip(found.pose_landmarks, found.pose_world_landmarks, strict=True)
            ],
            np.float32,
        ).reshape(-1, 1, len(MEDIAPIPE33), 7)
        height, width, _ = frame.picture.shape
        image, world, visibility = values[..., :3], values[..., 3:6], values[..., 6]
        return Clip(MEDIAPIPE33, np.array([frame.time]), visibility, image, world, width / height)

    def close(self) -> None:
        self._landmarker.close()
