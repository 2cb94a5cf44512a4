"""A distance that is published was measured: every matcher and preset, on scenes that are made to mislead them."""

import cv2
import numpy as np
import pytest
import torch
from stereo_scenes import KINDS, scene

from sense_ros.camera.calibration import Calibration
from sense_ros.camera.frame import Frame
from sense_ros.settings import PRESETS, Settings
from sense_ros.stereo.freezing import FreezeWatch
from sense_ros.stereo.objects import find_objects
from sense_ros.stereo.rig import Rig
from sense_ros.stereo.sight import Sight

FOCAL_BASELINE = 360.0


def match(shot, watch=None, **settings):
    height, width = shot.left.shape[:2]
    calibration = Calibration(720, width / 2, height / 2, 0.5, size=(width, height))
    rig = Rig(Settings.of(settings), torch.device("cpu"))
    return Sight(Frame(shot.left, shot.right, calibration=calibration), rig, watch).match


def errors(shot, found):
    """Each pixel's distance as a share of the truth, NaN where none is published."""
    depth = found.geometry.depth
    return np.full(shot.truth.shape, np.nan) if depth is None else depth * shot.truth / FOCAL_BASELINE


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("matcher", ["sgbm", "census"])
def test_under_a_hundredth_of_the_points_is_wrong_and_no_thing_is_put_far(matcher, preset):
    published = wrong = 0
    # Census at full size takes seconds a pair on a CPU.
    for seed, kind in enumerate(KINDS, 1) if (matcher, preset) != ("census", "paper") else ((1, "near"), (1, "posts")):
        shot = scene(kind, seed)
        found = match(shot, matcher=matcher, preset=preset)
        ratio = errors(shot, found)
        published, wrong = published + np.isfinite(ratio).sum(), wrong + (np.abs(ratio - 1) > 0.25).sum()
        if kind in ("near", "too_near", "posts", "blank"):
            spilt = cv2.dilate(shot.subject.view(np.uint8), np.ones((9, 9), np.uint8))
            things = find_objects(255 - 255 * spilt, np.ones_like(shot.truth), ["thing"], found.geometry.points)
            farthest = FOCAL_BASELINE / shot.truth[shot.subject].min()
            assert [thing.center[2] for thing in things if thing.center and thing.center[2] > 2 * farthest] == [], kind
    assert published > 2e5 and wrong < 0.01 * published


@pytest.mark.parametrize("preset", ["default", "fast"])
def test_a_thing_is_measured_until_the_views_share_only_half(preset):
    for seed in range(4):
        shot = scene("near", seed)
        ratio = errors(shot, match(shot, preset=preset))[shot.subject]
        assert np.mean(np.abs(ratio - 1) < 0.05) > 0.2 and np.mean(ratio > 2) < 0.02


@pytest.mark.parametrize("seed", [103, 106, 118])
def test_a_fence_is_not_given_the_distance_of_what_shows_through_it(seed):
    shot = scene("repeating", seed)
    assert np.mean(errors(shot, match(shot))[shot.subject] > 1.25) < 0.02


@pytest.mark.parametrize(
    ("kind", "seed", "cause"),
    [
        ("too_near", 0, "nearer than 0.56 m"),
        ("covered", 0, "right lens"),
        ("half_covered", 3, "right lens"),
        ("blank", 9, "texture"),
        ("repeating", 6, "repeats"),
    ],
)
def test_what_cannot_be_measured_is_unknown_and_the_cause_is_named(kind, seed, cause):
    shot = scene(kind, seed)
    found = match(shot)
    assert np.isfinite(errors(shot, found)[shot.subject]).mean() < 0.02
    assert len(found.warnings) == 1 and cause in found.warnings[0]


def test_an_ordinary_scene_is_mostly_measured_without_a_warning():
    for seed in range(3):
        found = match(scene("street", seed))
        assert found.warnings == () and found.disparity.isfinite().float().mean() > 0.6


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_frozen_image_gives_no_distances_until_it_moves_again(side):
    shot, watch = scene("street", 1), FreezeWatch()

    def panned(steps, frozen_at=None):
        views = {name: np.roll(getattr(shot, name), 3 * steps, 1) for name in ("left", "right")}
        views[side] = views[side] if frozen_at is None else np.roll(getattr(shot, side), 3 * frozen_at, 1)
        return match(type(shot)(**views, truth=shot.truth, subject=shot.subject), watch, preset="fast")

    assert [panned(steps).warnings for steps in (0, 0, 1)] == [()] * 3
    for found in (panned(2, frozen_at=1), panned(2, frozen_at=1)):
        assert found.disparity is None and f"the {side} image is frozen" in found.warnings[0]
    assert panned(3).warnings == ()


def test_a_camera_that_changes_its_exposure_alone_is_not_frozen():
    shot, watch = scene("street", 1), FreezeWatch()
    assert [watch.fault(np.uint8(gain * shot.left), shot.right) for gain in (1, 0.9, 0.7)] == [""] * 3
