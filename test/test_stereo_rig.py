from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from sense_ros.camera.calibration import Calibration
from sense_ros.camera.frame import Frame
from sense_ros.camera.optics import Camera
from sense_ros.errors import SenseError
from sense_ros.settings import Settings
from sense_ros.stereo.matchers.census import MAX_CELLS, Census
from sense_ros.stereo.pair_check import SWAPPED, UNRECTIFIED, pair_fault
from sense_ros.stereo.rig import Rig
from sense_ros.stereo.sight import Sight

# From the documentation of skimage.data.stereo_motorcycle.
MOTORCYCLE = Calibration(994.978, 311.193, 254.877, 0.193001, cx_offset=-31.086, size=(741, 500))
KITTI = Calibration(721.54, 609.56, 172.85, 0.5327)
LOCAL_MATCHERS = ["sgbm", "census"]


def tensor(image):
    return None if image is None else torch.from_numpy(np.ascontiguousarray(image))


def match(left, right=None, disparity=None, depth=None, calibration=None, **given):
    rig = Rig(Settings.of({"preset": "fast", **given}), "cpu")
    return Sight(Frame(left, right, disparity, depth, calibration), rig).match


def share_right(found, truth):
    """Of the pixels with a truth, the share found within 10% of it."""
    known = np.isfinite(truth)
    return np.mean(np.abs(np.asarray(found)[known] / truth[known] - 1) < 0.1)


def published(found, truth):
    """Of the pixels with a truth, the share that has a value, and of those, the share within 10%."""
    both = np.isfinite(truth) & np.isfinite(np.asarray(found))
    return both.sum() / np.isfinite(truth).sum(), share_right(found, np.where(both, truth, np.nan))


def true_depth(disparity):
    return np.where(np.isfinite(disparity), 994.978 * 0.193001 / (disparity + 31.086), np.nan)


def read_pairs(left_folder, right_folder):
    paths = sorted(left_folder.iterdir())
    assert paths
    return [tuple(cv2.imread(str(at))[..., ::-1].copy() for at in (path, right_folder / path.name)) for path in paths]


@pytest.mark.parametrize("matcher", LOCAL_MATCHERS)
def test_a_real_pair_guides_up_to_its_left_border_but_guesses_are_not_published(motorcycle, matcher):
    left, right, truth = motorcycle
    found = match(left, right, matcher=matcher)
    assert found.disparity.dtype == torch.float32
    assert share_right(found.guide, truth) > 0.84
    assert share_right(found.guide[300:, :30], truth[300:, :30]) > 0.85
    assert found.disparity[np.arange(741) < np.nan_to_num(truth, posinf=0) - 2].isnan().float().mean() > 0.99
    assert (found.right_usable, found.warnings, found.geometry.depth) == (True, (), None)


def test_a_dim_grey_right_camera_matches_a_colour_left_one(motorcycle):
    left, right, truth = motorcycle
    grey = cv2.cvtColor(cv2.cvtColor(right, cv2.COLOR_RGB2GRAY) // 2, cv2.COLOR_GRAY2RGB)
    found = match(left, grey)
    assert share_right(found.guide, truth) > 0.84 and share_right(found.disparity, truth) > 0.7
    assert found.warnings == ()


@pytest.mark.parametrize("matcher", LOCAL_MATCHERS)
def test_max_disparity_sets_how_far_matches_are_sought(motorcycle, matcher):
    left = motorcycle[0][100:300, :400]
    right = motorcycle[0][100:300, 110:510]
    assert match(left, right, matcher=matcher, max_disparity=128).disparity.nanmedian() == pytest.approx(110, abs=0.5)
    assert np.nanmax(match(*motorcycle[:2], matcher=matcher, max_disparity=40, matcher_width=200).disparity) < 44


@pytest.mark.parametrize("matcher", LOCAL_MATCHERS)
def test_a_blank_sky_gets_no_disparity(motorcycle, matcher):
    left, right = (view[:250].copy() for view in motorcycle[:2])
    left[:100] = right[:100] = (150, 190, 240)
    found = match(left, right, matcher=matcher)
    assert found.disparity[:90].isnan().all() and found.guide[:90].isnan().all()
    assert found.guide[120:].isnan().float().mean() < 0.1


@settings(max_examples=25)
@given(height=st.integers(1, 70), width=st.integers(1, 130), matcher=st.sampled_from(LOCAL_MATCHERS))
def test_any_size_is_matched(motorcycle, height, width, matcher):
    left, right = motorcycle[0][200 : 200 + height, :width], motorcycle[0][200 : 200 + height, 2 : width + 2]
    disparity = match(left, right, matcher=matcher, matcher_width=64).disparity
    assert disparity.shape == (height, width)
    assert ((disparity > 0) & (disparity <= width) | disparity.isnan()).all()


def test_the_census_matcher_never_reads_a_value_back():
    # A meta tensor has no values, so anything that would wait for a GPU raises.
    view = torch.empty((48, 160, 3), dtype=torch.uint8, device="meta")
    assert Census(Settings.of({}), view.device)(view, view, 28).shape == (48, 160)


def test_the_census_volume_is_bounded():
    matcher = Census(Settings.of({"matcher_width": 0}), torch.device("cpu"))
    height, width = matcher.shape(2160, 3840)
    assert 0.9 * MAX_CELLS < height * width * matcher.reach(3840, width) < 1.02 * MAX_CELLS
    assert matcher.shape(375, 1242) == (375, 1242)


def test_no_matcher_or_no_right_view_gives_no_disparity(motorcycle):
    left, right, _ = motorcycle
    alone, unmatched = match(left, calibration=MOTORCYCLE), match(left, right, matcher="none")
    assert (alone.guide, alone.geometry.points, alone.warnings, alone.right_usable) == (None, None, (), False)
    assert (unmatched.disparity, unmatched.right_usable) == (None, True)
    assert "no depth came" in match(left, matcher="depth").warnings[0]


@pytest.mark.parametrize("matcher", ["sgbm", "none"])
def test_a_swapped_or_unrectified_pair_is_reported_and_not_used(motorcycle, matcher):
    left, right, _ = motorcycle
    for pair, fault in (((right, left), SWAPPED), ((left, np.roll(right, 6, axis=0)), UNRECTIFIED)):
        found = match(*pair, matcher=matcher)
        assert (found.disparity, found.guide, found.right_usable, found.warnings) == (None, None, False, (fault,))


def test_frames_that_show_little_raise_no_alarm(motorcycle):
    left, right, _ = motorcycle
    noise = np.random.default_rng(0).integers(0, 12, (2, *left.shape), dtype=np.uint8)
    checks = np.repeat(np.uint8(255 * (np.indices(left.shape[:2]) // 16).sum(0) % 2)[..., None], 3, axis=2) * 200
    pairs = {
        "black": (0 * left, 0 * left),
        "noise": noise,
        "dark": (left // 24 + noise[0], right // 24 + noise[1]),
        "far": (left, left),
        "pattern": (checks, np.roll(checks, -22, axis=1)),
        "a row off": (left, np.roll(right, 1, axis=0)),
    }
    assert [name for name, pair in pairs.items() if pair_fault(*map(tensor, pair))] == []


@pytest.mark.parametrize(
    "folders", [("kitti2015/training/image_2", "kitti2015/training/image_3"), ("sequence/left", "sequence/right")]
)
def test_real_pairs_pass_the_check_one_way_only(public_data, folders):
    for left, right in read_pairs(*(public_data / folder for folder in folders)):
        assert (pair_fault(tensor(left), tensor(right)), pair_fault(tensor(right), tensor(left))) == ("", SWAPPED)


def test_kitti_cars_are_placed_within_a_tenth(public_data):
    folder = public_data / "kitti2015" / "training"
    found, truths = [], []
    for path in sorted((folder / "disp_noc_0").iterdir()):
        left, right = (cv2.imread(str(folder / side / path.name))[..., ::-1] for side in ("image_2", "image_3"))
        truth, ids = (cv2.imread(str(at), cv2.IMREAD_UNCHANGED) for at in (path, folder / "semantic" / path.name))
        cars = (ids == 26) & (truth > 0)
        found.append(match(left, right, calibration=KITTI, preset="default").geometry.points[cars][:, 2])
        truths.append(KITTI.fx * KITTI.baseline * 256 / truth[cars])
    covered, right = published(np.concatenate(found), np.concatenate(truths))
    assert covered >= 0.7 and right >= 0.9


@pytest.mark.parametrize("matcher", LOCAL_MATCHERS)
def test_the_published_points_of_a_real_pair_are_right_and_many(motorcycle, matcher):
    found = match(*motorcycle[:2], calibration=MOTORCYCLE, preset="default", matcher=matcher)
    covered, right = published(found.geometry.depth, true_depth(motorcycle[2]))
    assert covered >= 0.75 and right >= 0.96


def test_raw_pairs_are_reported_and_match_once_rectified(public_data):
    folder = public_data / "unrectified"
    calibration = Calibration.from_files(folder / "left.yaml", folder / "right.yaml")
    for left, right in read_pairs(folder / "cam0", folder / "cam1"):
        assert match(left, right, calibration=calibration).warnings == (UNRECTIFIED,)
        found = match(left, right, calibration=calibration, rectify=True)
        floor = found.geometry.points[300:420, 80:420].reshape(-1, 3)
        floor = floor[np.isfinite(floor[:, 2])]
        assert len(floor) > 0.95 * 120 * 340
        floor -= floor.mean(0)
        assert np.median(np.abs(floor @ np.linalg.svd(floor, full_matrices=False)[2][2])) < 0.01


@pytest.mark.parametrize("model", ["plumb_bob", "equidistant"])
def test_rectify_undoes_a_lens_and_a_tilt(motorcycle, model):
    left, right, truth = motorcycle
    k, d = np.array([[900.0, 0, 370], [0, 900, 250], [0, 0, 1]]), np.array([0.1, 0.02, 0, 0])
    pixels = np.indices((741, 500), dtype=np.float32).T.reshape(-1, 1, 2).copy()
    undistort = cv2.fisheye.undistortPoints if model == "equidistant" else cv2.undistortPoints
    raw, cameras = [], []
    for view, tilt, tx in ((left, 0.0, 0), (right, 0.012, -90)):
        r = cv2.Rodrigues(np.array([tilt, 0, 0]))[0]
        source = undistort(pixels, k, d, R=r, P=k).reshape(500, 741, 2)
        raw.append(cv2.remap(view, source, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))
        p = np.column_stack([k, [tx, 0, 0]])
        cameras.append(Camera.of(p=p.flat, k=k.flat, r=r.flat, d=d, model=model, width=741, height=500))
    calibration = Calibration.from_cameras(*cameras)
    assert match(*raw).warnings == (UNRECTIFIED,)
    assert share_right(match(*raw, calibration=calibration, rectify=True).guide, truth) > 0.8
    halves = [cv2.resize(view, (370, 250), interpolation=cv2.INTER_AREA) for view in raw]
    assert share_right(match(*halves, calibration=calibration, rectify=True).guide, truth[::2, 1::2] / 2) > 0.75


def test_rectify_says_what_it_lacks(motorcycle):
    k = [900, 0, 370, 0, 900, 250, 0, 0, 1]
    for calibration, cause in (
        (None, "needs the cameras' calibration"),
        (MOTORCYCLE, "needs the cameras' calibration"),
        (Calibration.from_cameras(Camera.of(k=k)), "right camera's calibration"),
        (Calibration.from_cameras(*[Camera.of()] * 2), "uncalibrated"),
        (Calibration.from_cameras(*[Camera.of(k=k, model="thin")] * 2), "distortion model 'thin'"),
        (Calibration.from_cameras(*[Camera.of(k=k, width=640, height=360)] * 2), "640x360 images, not 741x500"),
    ):
        with pytest.raises(SenseError, match=cause):
            match(*motorcycle[:2], calibration=calibration, rectify=True)


@pytest.mark.parametrize("shift", [0, 70, -90])
def test_depth_allows_for_different_principal_points(motorcycle, shift):
    left, right, truth = motorcycle
    calibration = replace(MOTORCYCLE, cx_offset=MOTORCYCLE.cx_offset - shift)
    found = match(left, np.roll(right, shift, axis=1), calibration=calibration)
    assert found.warnings == ()
    covered, right = published(found.geometry.depth[:, 170:650], true_depth(truth)[:, 170:650])
    assert covered > 0.75 and right > 0.95


def test_points_project_back_to_their_pixels(motorcycle):
    points = match(motorcycle[0], disparity=motorcycle[2], calibration=MOTORCYCLE).geometry.points
    assert points.dtype == np.float32
    np.testing.assert_allclose(points[..., 2], true_depth(motorcycle[2]), rtol=1e-5)
    x, y, z = points[300, 400]
    assert (994.978 * x / z + 311.193, 994.978 * y / z + 254.877) == pytest.approx((400, 300), abs=0.01)


@pytest.mark.parametrize(("baseline", "cause"), [(0, "zero"), (193.001, "millimetres")])
def test_a_bad_baseline_gives_no_distance_until_overridden(motorcycle, baseline, cause):
    left, _, truth = motorcycle
    calibration = replace(MOTORCYCLE, baseline=baseline)
    refused = match(left, disparity=truth, calibration=calibration)
    assert (refused.geometry.depth, refused.geometry.points, refused.geometry.baseline) == (None, None, None)
    assert refused.disparity is not None
    assert cause in refused.warnings[0]
    mended = match(left, disparity=truth, calibration=calibration, baseline=0.193001)
    assert mended.warnings == ()
    assert share_right(mended.geometry.depth, true_depth(truth)) == 1


def test_a_calibration_of_another_size_is_never_used_in_silence(motorcycle):
    left, _, truth = motorcycle
    halved = match(left[::2, ::2], disparity=truth, calibration=MOTORCYCLE)
    assert "scaled to 371x250" in halved.warnings[0]
    assert share_right(halved.geometry.depth, true_depth(truth)[::2, ::2]) > 0.9
    cropped = match(left[:400], disparity=truth[:400], calibration=MOTORCYCLE)
    assert cropped.geometry.depth is None
    assert "741x500 images, not 741x400" in cropped.warnings[0]


def test_outside_disparity_wins_and_is_rescaled_without_blending_across_edges(motorcycle):
    outside = np.array([[10, 10, 30, 30], [0, -1, np.inf, np.nan]], np.float64)
    disparity = match(*(view[:20, :40] for view in motorcycle[:2]), disparity=outside).disparity
    assert (disparity[:10, :20].round() == 100).all()
    assert (disparity[:10, 20:].round() == 300).all()
    assert disparity[10:].isnan().all()


def test_outside_disparity_keeps_far_points_where_the_right_cx_is_the_larger(motorcycle):
    outside = np.array([[-21.086, -31.2, 0, -1]]).repeat(500, 0).repeat((186, 185, 185, 185), 1)
    depth = match(motorcycle[0], disparity=outside, calibration=MOTORCYCLE).geometry.depth
    assert depth[:, :186] == pytest.approx(19.2, abs=0.01) and np.isnan(depth[:, 186:]).all()


def test_outside_depth_guides_with_or_without_a_rig(motorcycle):
    left, _, truth = motorcycle
    depth = true_depth(truth)
    bare = match(left, depth=depth[::2, ::2])
    assert (bare.disparity, bare.geometry.points) == (None, None)
    assert share_right(bare.geometry.depth, depth) > 0.9
    assert share_right(bare.guide, 0.07 * 741 / depth) > 0.9
    single = match(left, depth=depth, calibration=replace(MOTORCYCLE, baseline=0))
    assert (single.disparity, single.warnings) == (None, ())
    assert share_right(single.geometry.points[..., 2], depth) == 1
    assert share_right(match(left, depth=depth, calibration=MOTORCYCLE).disparity, truth) == 1


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"right": np.zeros((10, 20, 3), np.uint8)}, "the right is 20x10"),
        ({"disparity": np.ones((4, 4, 3))}, "HxW array"),
        ({"disparity": np.ones((0, 4))}, "empty"),
        ({"depth": np.ones((4, 4), np.uint16)}, "millimetres"),
    ],
)
def test_bad_input_is_refused(motorcycle, inputs, cause):
    with pytest.raises(SenseError, match=cause):
        match(motorcycle[0], **inputs)
