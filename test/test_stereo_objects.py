import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sense_ros.camera.calibration import Calibration
from sense_ros.stereo.geometry import Geometry
from sense_ros.stereo.objects import MAX_OBJECTS, find_objects

NONE = 255


def objects_in(*patches, shape=(480, 640), pose=None):
    """Each patch is a place, a label and a depth, drawn over a wall 20 m away."""
    label, depth = np.full(shape, NONE, np.uint8), np.full(shape, 20, np.float32)
    for place, name, metres in patches:
        label[place], depth[place] = name, metres
    points = Geometry(Calibration(500, 320, 240), depth=torch.from_numpy(depth)).points
    return find_objects(label, np.full(shape, 0.75, np.float32), ["crate", "cone"], points, pose)


def test_a_box_has_the_place_and_size_of_its_thing():
    (found,) = objects_in((np.s_[140:340, 370:470], 1, 5))
    assert (found.label, found.name, found.score, found.orientation) == (1, "cone", 0.75, (0, 0, 0, 1))
    assert found.box == pytest.approx((370, 140, 470, 340), abs=3)
    assert found.center == pytest.approx((1, 0, 5), abs=0.03)
    assert found.size == pytest.approx((1, 2, 0), abs=0.12)
    assert found.distance == pytest.approx(5.13, abs=0.03)


def test_things_are_split_by_name_by_place_and_by_depth():
    found = objects_in(
        (np.s_[100:300, 100:200], 0, 6),
        (np.s_[100:300, 200:300], 0, 4),
        (np.s_[100:300, 300:400], 1, 4),
        (np.s_[100:300, 500:600], 0, 4),
    )
    assert [(thing.label, round(thing.center[2])) for thing in found] == [(1, 4), (0, 4), (0, 4), (0, 6)]


def test_a_slanted_surface_stays_whole():
    (found,) = objects_in((np.s_[100:300, 100:500], 0, np.linspace(3, 9, 400)))
    assert found.size[2] == pytest.approx(6, abs=0.3)


def test_a_spilt_rim_and_a_window_neither_count_nor_stretch_the_box():
    (found,) = objects_in(
        (np.s_[96:304, 96:404], 0, 20), (np.s_[100:300, 100:400], 0, 5), (np.s_[130:190, 150:300], 0, 6)
    )
    assert (found.center[2], found.size[2]) == (5, 0)


def test_a_small_thing_before_a_large_one_of_its_name_is_kept():
    found = objects_in((np.s_[50:400, 50:600], 0, 10), (np.s_[200:240, 300:330], 0, 3))
    assert [thing.center[2] for thing in found] == [3, 10]


def test_a_thing_without_depth_does_not_take_that_of_the_ground_behind_its_rim():
    (found,) = objects_in((np.s_[90:410, 190:410], 0, 20), (np.s_[100:400, 200:400], 0, np.nan))
    assert found.distance is None


def test_a_post_in_a_wide_mask_keeps_its_own_distance():
    (found,) = objects_in(
        (np.s_[50:400, 300:336], 0, 20), (np.s_[50:400, 308:328], 0, np.nan), (np.s_[50:400, 314:322], 0, 4)
    )
    assert found.center[2] == 4


def test_gaps_in_the_depth_do_not_part_a_thing():
    (found,) = objects_in((np.s_[100:300, 100:500], 0, np.linspace(5, 7, 400)), (np.s_[100:300, 250:330], 0, np.nan))
    assert found.box == pytest.approx((100, 100, 500, 300), abs=3)


def test_the_number_is_bounded_and_the_largest_stay():
    rows, columns = np.indices((480, 640))
    found = objects_in(((rows % 24 < 15) & (columns % 24 < 15), 0, 5), (np.s_[400:, 500:], 1, 9))
    assert len(found) == MAX_OBJECTS
    assert found[-1].label == 1


def test_a_thing_without_depth_has_a_box_in_the_image_and_comes_last():
    assert objects_in() == []
    placed, unplaced = objects_in((np.s_[:200], 0, np.nan), (np.s_[300:400, :90], 1, 4))
    assert (placed.name, placed.center[2]) == ("cone", 4)
    assert unplaced.box == (0, 0, 640, 201) and unplaced.center is unplaced.size is unplaced.distance is None


def test_with_a_pose_a_box_stands_upright_in_the_world_and_turns_to_fit():
    ahead = np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
    cos, sin = np.cos(0.5), np.sin(0.5)
    pose = np.array([[cos, -sin, 0, 100], [sin, cos, 0, 200], [0, 0, 1, 1.5], [0, 0, 0, 1]]) @ ahead
    (found,) = objects_in((np.s_[140:340, 270:370], 1, 5), pose=pose)
    assert found.center == pytest.approx((100 + 5 * cos, 200 + 5 * sin, 1.5), abs=0.03)
    assert found.size == pytest.approx((0, 1, 2), abs=0.12) and found.distance == pytest.approx(5.04, abs=0.03)
    assert found.orientation == pytest.approx((0, 0, np.sin(0.25), np.cos(0.25)), abs=0.01)


@given(st.data(), st.integers(1, 30), st.integers(1, 30))
def test_any_scene_gives_finite_boxes_nearest_first(data, height, width):
    label = data.draw(arrays(np.uint16, (height, width), elements=st.sampled_from([0, 1, 300, 65535])))
    depth = data.draw(arrays(np.float32, (height, width), elements=st.sampled_from([1, 2, 0, np.nan, np.inf])))
    found = find_objects(label, np.ones_like(depth), ["thing"] * 301, np.stack([depth] * 3, -1))
    found = [thing for thing in found if thing.center]
    assert all(thing.label < 301 and np.isfinite([*thing.center, *thing.size]).all() for thing in found)
    assert [thing.distance for thing in found] == sorted(thing.distance for thing in found)
