"""A file's analysis, made once in the background: its poses, and one model's timeline of them."""

import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from app.jobs import Job, Jobs
from recognizer.capture.video import Video
from recognizer.errors import reading
from recognizer.growing import GrowingClip
from recognizer.moments import pieces
from recognizer.runtime import Runtime
from recognizer.scene import identified
from recognizer.skeleton.clip import Clip
from recognizer.skeleton.figure import Room
from recognizer.timeline import Timeline


class Poses:
    """A clip's, at once; or a video's, as MediaPipe finds them. They outlast a change of model."""

    def __init__(self, source: Path | Clip) -> None:
        self.source = source
        self.clip = source if isinstance(source, Clip) else None
        self.complete = self.clip is not None
        self.announced = 0.0  # seconds
        self.changed = threading.Condition()

    def find(self, job: Job, pose_model: Path | None, turn: threading.Lock) -> None:
        assert isinstance(self.source, Path)
        with closing(Video(self.source)) as video:
            self.announced = video.duration
        with turn:
            job.check()
            growing = None
            with closing(pieces(self.source, pose_model)) as found:
                for piece in found:
                    job.check()
                    if growing:
                        growing.extend(piece)
                    growing = growing or GrowingClip(piece)
                    with self.changed:
                        self.clip = growing.clip
                        self.changed.notify_all()

    def end(self) -> None:
        """There will be no more."""
        with self.changed:
            self.complete = True
            self.changed.notify_all()

    @property
    def span(self) -> tuple[float, float]:
        """The first frame's time and the last one's, as far as that is known."""
        first, last = self.clip.times[[0, -1]].tolist() if self.clip else (0.0, 0.0)
        return first, last if self.complete else max(last, self.announced)


class Study:
    def __init__(
        self,
        jobs: Jobs,
        poses: Poses,
        runtime: Runtime,
        name: str,
        done: Callable[[list[tuple[str, float]]], object],
        failed: Callable[[Exception], object],
    ) -> None:
        self.runtime, self.timeline = runtime, Timeline(runtime)
        self.clip: Clip | None = None  # with its people in the rows that the timeline means
        self.room: Room | None = None
        self.top: list[tuple[str, float]] | None = None  # once it is whole
        self._poses, self._name = poses, name
        self.job = jobs.job("Analysing")
        self.job.on_cancel.append(self._wake)
        self.job.run(self._follow, done, failed)

    def _wake(self) -> None:
        with self._poses.changed:
            self._poses.changed.notify_all()

    def _follow(self) -> list[tuple[str, float]]:
        poses, job, count = self._poses, self.job, 0

        def news() -> bool:
            return job.stop.is_set() or poses.complete or len(poses.clip or ()) > count

        with reading(self._name):
            while True:
                with poses.changed:
                    poses.changed.wait_for(news)
                    clip, complete = poses.clip, poses.complete
                job.check()
                if clip and isinstance(poses.source, Clip):
                    clip = identified(clip, self.runtime)
                    self.room = Room.of(clip)
                self.clip = clip
                for piece in pieces(clip[count:]) if clip else ():
                    job.check()
                    self.timeline.push(piece)
                    first, last = poses.span
                    job.progress = (self.timeline.reached - first) / max(last - first, 1e-3)
                count = len(clip or ())
                if complete:
                    self.top = self.timeline.scene.top()
                    return self.top
