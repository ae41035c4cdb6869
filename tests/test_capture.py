import threading
import time
from dataclasses import replace

import numpy as np
import pytest

from recognizer.analysis import analyse
from recognizer.capture.live import newest
from recognizer.capture.sources import video_frames
from recognizer.capture.tracker import Tracker
from recognizer.errors import InputError
from recognizer.moments import moments
from tests.conftest import acted, write_video

BODY = acted("wave")[:1]


def follow(scene, seconds):
    """`scene(t)` lists (x, size) for each person. Gives the followed x ten times a second."""
    tracker, rng, followed = Tracker(), np.random.default_rng(0), []
    for t in np.arange(0, seconds, 0.1):
        people = rng.permutation(np.reshape(scene(t), (-1, 2)))
        image = np.array([(BODY.image[0] - 0.5) * size + (x, 0.5, 0) for x, size in people])
        image = image.reshape(-1, *BODY.image.shape[1:])
        confidence = BODY.confidence.repeat(len(image), 0)
        one = tracker.follow(
            replace(BODY, times=np.array([t]), image=image, world=image, confidence=confidence)
        )
        followed.append(round(float(one.image[0, 0, 0, 0]), 2) if one.confidence.any() else None)
    return followed


def test_the_tracker_stays_past_a_larger_bystander_who_crosses():
    followed = follow(lambda t: [(0.5, 0.7)] + [(t / 5 - 0.3, 1.2)] * int(t > 2), 6)
    assert set(followed) == {0.5}


def test_the_tracker_waits_for_its_person_and_then_moves_on():
    def scene(t):
        return [(0.85, 0.5)] + [(0.3, 1)] * int(t < 2 or 3 < t < 4)

    followed = follow(scene, 7)
    assert set(followed[:58]) == {0.3, None} and followed[35] == 0.3 and followed[-1] == 0.85


def test_a_change_of_person_leaves_a_gap():
    followed = follow(lambda t: [(0.85, 0.4)] + [(0.3, 1)] * int(t > 0.25), 2)
    assert followed[0] == 0.85 and followed[-1] == 0.3 and followed.count(None) >= 6


def test_a_video_keeps_its_timestamps(empty_video):
    assert [frame.time for frame in video_frames(empty_video)] == pytest.approx(np.arange(15) / 15)


def test_a_text_file_is_not_played_as_a_video(tmp_path):
    (path := tmp_path / "landmarks.txt").write_text("0.5,0.25,1\n" * 5000)
    with pytest.raises(InputError, match="not a video"):
        next(video_frames(path))


def test_a_bad_pose_model_is_named(empty_video, tmp_path):
    (task := tmp_path / "mine.task").write_text("no")
    with pytest.raises(InputError, match=r"mine\.task"):
        next(moments(empty_video, pose_model=task))


def test_a_slow_reader_gets_the_newest_item():
    taken = []
    for item in newest((i for i in range(200) if not time.sleep(0.001)), threading.Event()):
        taken.append(item)
        time.sleep(0.05)
    assert taken == sorted(taken) and taken[-1] == 199 and len(taken) < 100


def test_a_frozen_source_is_given_up():
    thaw = threading.Event()

    def frozen():
        yield 1
        thaw.wait(10)

    with pytest.raises(TimeoutError):
        list(newest(frozen(), threading.Event(), patience=0.2))
    thaw.set()


def test_a_real_wave_beside_a_smaller_person_who_claps(data, runtime, tmp_path):
    wave, clap = (video_frames(data / f"videos/utd_mhad/a{a}_s1_t1_color.mp4") for a in (3, 4))
    pictures = []
    for main, bystander in zip(wave, clap, strict=False):
        pictures.append(main.picture.copy())
        pictures[-1][120:360, :160] = bystander.picture[::2, 160:480:2]
    assert analyse(runtime, write_video(tmp_path / "two.mp4", pictures)).top5[0][0] == "wave"
