"""One raw rig in each maker's file, and each lens model."""

import contextlib
import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sense_ros import SenseError
from sense_ros.camera.calibration import Calibration
from sense_ros.camera.frame import Frame
from sense_ros.camera.lenses import source_pixels
from sense_ros.camera.optics import Camera
from sense_ros.settings import Settings
from sense_ros.stereo.rig import Rig
from sense_ros.stereo.sight import Sight

SIZE, VECTOR, SHIFT = (672, 376), np.array([0.004, -0.012, 0.006]), np.array([-0.12, 0.002, -0.001])
TURN = cv2.Rodrigues(VECTOR)[0]
POSE = np.vstack([np.column_stack([TURN, SHIFT]), (0, 0, 0, 1)])
LENSES = [
    ((350.0, 351.0, 330.0, 190.0), (-0.17, 0.03, 3e-4, -2e-4)),
    ((348.0, 349.0, 341.0, 184.0), (-0.16, 0.02, 0, 0)),
]
K1, K2 = (np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]) for (fx, fy, cx, cy), _ in LENSES)
D1, D2 = (np.array([*d, 0.0]) for _, d in LENSES)
R1, R2, P1, P2 = cv2.stereoRectify(K1, D1, K2, D2, SIZE, TURN, SHIFT[:, None], alpha=0)[:4]
CAMERAS = [(K1, D1, R1, P1), (K2, D2, R2, P2)]


def line(values):
    return " ".join(map(repr, np.ravel(values).tolist()))


def kalibr(order=(0, 1), pose=POSE):
    return "".join(
        f"cam{place}:\n  camera_model: pinhole\n  intrinsics: {list(LENSES[n][0])}\n  distortion_model: radtan\n"
        f"  distortion_coeffs: {list(LENSES[n][1])}\n  resolution: {list(SIZE)}\n"
        + f"  T_cn_cnm1: {pose.tolist()}\n"
        * place
        for place, n in enumerate(order)
    )


def euroc(n):
    in_body = POSE @ POSE @ (np.linalg.inv(POSE) if n else np.eye(4))
    return (
        f"%YAML:1.0\nT_BS:\n  data: {in_body.ravel().tolist()}\nresolution: {list(SIZE)}\n"
        f"intrinsics: {list(LENSES[n][0])}\n"
        f"distortion_model: radial-tangential\ndistortion_coefficients: {list(LENSES[n][1])}\n"
    )


def zed():
    text = ""
    for mode, scale in (("HD", 2), ("VGA", 1)):
        for side, (pinhole, d) in zip(("LEFT", "RIGHT"), LENSES, strict=True):
            values = zip(
                ("fx", "fy", "cx", "cy", "k1", "k2", "p1", "p2"), (*np.multiply(pinhole, scale), *d), strict=True
            )
            text += f"[{side}_CAM_{mode}]\n" + "".join(f"{name}={value}\n" for name, value in values) + "\n"
    return text + "[STEREO]\nBaseline=120\nTY=2\nTZ=-1\nRX_VGA={}\nCV_VGA={}\nRZ_VGA={}\n".format(*VECTOR)


def ost(*cameras):
    return "".join(
        "# oST version 5.0 parameters\n\n[image]\n\nwidth\n672\n\nheight\n376\n\n[narrow_stereo/side]\n\n"
        + "".join(
            f"{name}\n" + "\n".join(map(line, np.atleast_2d(values))) + "\n\n"
            for name, values in zip(("camera matrix", "distortion", "rectification", "projection"), own, strict=True)
        )
        for own in cameras
    )


def echoed(camera):
    matrices = "".join(
        f"{name}:\n" + "".join(f"- {x}\n" for x in m.flat) for name, m in zip("kdrp", camera, strict=True)
    )
    return (
        f"header:\n  frame_id: a\nheight: 376\nwidth: 672\ndistortion_model: plumb_bob\n{matrices}binning_x: 0\n---\n"
    )


def kitti():
    text = "calib_time: 09-Jan-2012 13:57:47\n"
    for n, (k, d, r, p) in enumerate(CAMERAS, 2):
        values = {"S": SIZE, "K": k, "D": d, "S_rect": (660, 340), "R_rect": r, "P_rect": p}
        text += "".join(f"{name}_0{n}: {line(own)}\n" for name, own in values.items())
    return text


def opencv(suffix, **matrices):
    storage = cv2.FileStorage(suffix, cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    for name, values in matrices.items():
        storage.write(name, np.atleast_2d(values))
    return storage.releaseAndGetString()


FILES = {
    "kalibr": [kalibr()],
    "kalibr, the right camera first": [kalibr((1, 0), np.linalg.inv(POSE))],
    "euroc": [euroc(0), euroc(1)],
    "zed": [zed().replace("TY=2", 'TY = "2"  # checked')],
    "ost": [ost(*CAMERAS)],
    "ini": [ost(camera) for camera in CAMERAS],
    "echo": [echoed(camera) for camera in CAMERAS],
    "kitti": [kitti()],
    "stereo_calib": [opencv(".yml", M1=K1, D1=D1, M2=K2, D2=D2), opencv(".yml", R1=R1, R2=R2, P1=P1, P2=P2)],
    "xml": [opencv(".xml", cameraMatrix1=K1, distCoeffs1=D1, cameraMatrix2=K2, distCoeffs2=D2, R=TURN, T=SHIFT)],
    "json": [opencv(".json", Size=np.float64(SIZE), K_LEFT=K1, D_LEFT=D1, K_RIGHT=K2, D_RIGHT=D2, R=VECTOR, T=SHIFT)],
}


def read(folder, texts, **how):
    for number, text in enumerate(texts):
        (folder / str(number)).write_text(text, **how)
    return Calibration.from_files(*(folder / str(number) for number in range(len(texts))))


def sight(calibration, left, right=None, disparity=None, **settings):
    return Sight(Frame(left, right, disparity, None, calibration), Rig(Settings.of(settings), "cpu"))


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("how", [{}, {"encoding": "utf-16", "newline": "\r\n"}])
def test_a_point_lands_on_one_row_and_at_its_distance(tmp_path, name, how):
    point, views = np.array([-0.5, 0.3, 1.2]), np.zeros((2, 376, 672, 3), np.uint8)
    rows, columns = np.indices((376, 672))
    for view, seen, k, d in zip(views, (point, TURN @ point + SHIFT), (K1, K2), (D1, D2), strict=True):
        x, y = cv2.projectPoints(seen[None], np.zeros(3), np.zeros(3), k, d)[0].ravel()
        view[..., 0] = 255 * np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / 18)
    calibration = read(tmp_path, FILES[name], **how)
    rectified = sight(calibration, *views, rectify=True)
    moments = (cv2.moments(view[..., 0]) for view in (rectified.left, rectified.right))
    (x, y), (right_x, right_y) = ((m["m10"] / m["m00"], m["m01"] / m["m00"]) for m in moments)
    assert y == pytest.approx(right_y, abs=0.1)
    disparity = np.full(rectified.left.shape[:2], x - right_x)
    found = sight(calibration, views[0], None, disparity, rectify=True).match
    assert np.linalg.norm(found.geometry.points[round(y), round(x)]) == pytest.approx(np.linalg.norm(point), rel=0.005)
    assert found.warnings == ()


@given(st.sampled_from(sorted(FILES)), st.floats(0, 1), st.integers(0, 40), st.text("[]{}<>:,=-#\n 019.e", max_size=5))
def test_any_damaged_file_is_read_or_refused(tmp_path_factory, name, share, length, junk):
    *others, text = FILES[name]
    start = int(share * len(text))
    with contextlib.suppress(SenseError):
        assert read(tmp_path_factory.getbasetemp(), [*others, text[:start] + junk + text[start + length :]]).fx >= 0


@pytest.mark.parametrize(
    ("name", "size", "cause"),
    [("kalibr", SIZE, "set rectify"), ("kitti", SIZE, "for 660x340")],
)
def test_images_that_the_file_does_not_describe_get_no_points(tmp_path, name, size, cause):
    view = np.zeros((*size[::-1], 3), np.uint8)
    found = sight(read(tmp_path, FILES[name]), view, None, np.ones((size[1] // 8, size[0] // 8)), rectify=False).match
    assert found.geometry.points is None and cause in found.warnings[0]


def test_no_resolution_of_a_zed_stands_in_for_another(tmp_path):
    with pytest.raises(SenseError, match="672x376, 1280x720, not 1920x1080"):
        sight(read(tmp_path, FILES["zed"]), np.zeros((1080, 1920, 3), np.uint8), rectify=True)


@pytest.mark.parametrize(("baseline", "is_metres"), [(0.012, False), (0.021, True), (1.49, True), (2.4, False)])
def test_a_baseline_without_a_unit(tmp_path, baseline, is_metres):
    found = read(tmp_path, [opencv(".yml", K1=K1, K2=K1, R=np.eye(3), T=[-baseline, 0, 0])])
    assert (found.baseline, "no unit" not in found.baseline_fault) == (pytest.approx(baseline), is_metres)


def test_kittis_grey_images_get_the_grey_pair_and_one_matrix_is_a_camera(tmp_path):
    lines = [f"P{n}: 500 0 8 {-500 * x} 0 500 8 0 0 0 1 0\n" for n, x in enumerate((0, 0.54, -0.06, 0.47))]
    rig, grey = read(tmp_path, ["".join(lines)]), np.full((16, 16, 3), 9, np.uint8)
    assert [rig.mode_for(view).baseline for view in (grey, grey * (1, 2, 3))] == pytest.approx([0.54, 0.53])
    assert read(tmp_path, lines[2:3]).fx == 500


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (kalibr(pose=POSE[:, [0, 1, 2, 1]]), "not side by side"),
        (kalibr().replace("pinhole", "cylinder"), "camera_model 'cylinder'"),
        (zed().replace("Baseline=120", "Baseline=119,9"), "must hold numbers"),
        (zed().replace("fy=702.0", "fx=702.0"), "twice"),
        (zed().replace("k1=-0.17", ""), "lacks k1"),
        (kalibr().replace("distortion_model: radtan", ""), "needs both its distortion_model"),
        (FILES["stereo_calib"][0], "give both"),
        (json.dumps({"K": K1.tolist(), "D": [0.1, 0.2, -0.3, 0.1]}), "fisheye"),
    ],
    ids=range(8),
)
def test_an_unclear_file_is_refused(tmp_path, text, cause):
    with pytest.raises(SenseError, match=cause):
        read(tmp_path, [text])


# Where the ray (1, 0, 1), 45° off the axis, meets the plane z = 1 behind each lens.
@pytest.mark.parametrize(
    ("spellings", "d", "x"),
    [
        ("plumb_bob|radtan|Brown Conrady|radial-tangential|opencvPinhole|pinhole-radtan|", [-0.1], 0.9),
        ("rational_polynomial", [0, 0, 0, 0, 0, 0.25], 0.8),
        (
            "equidistant|equi|pinhole-equi|fisheye|Kannala Brandt4|kb4",
            [0.1, 0, 0, 0, 0],
            np.pi / 4 * (1 + 0.1 * np.pi**2 / 16),
        ),
        ("fov|Ftheta", [np.pi / 2], np.arctan(2) / (np.pi / 2)),
        ("omni|MEI", [1.0], np.tan(np.pi / 8)),
        ("eucm", [0.5, 3], 2 / 3),
        ("ds|double_sphere", [1.0, 1.0], np.sin(np.pi / 8)),
    ],
)
def test_each_lens_model_under_each_spelling(spellings, d, x):
    for model in spellings.split("|"):
        camera = Camera.of(k=(10, 0, 12, 0, 10, 12, 0, 0, 1), d=d, model=model, width=25, height=25)
        assert [plane[12, 22] for plane in source_pixels(camera)] == pytest.approx([12 + 10 * x, 12], abs=1e-3)


def test_a_simulators_leftover_intrinsics_are_not_used_and_a_crops_are():
    def calibration(k, p):
        (f, cx, cy), (pf, px, py) = k, p
        matrices = {"k": (f, 0, cx, 0, f, cy, 0, 0, 1), "p": (pf, 0, px, 0, 0, pf, py, 0, 0, 0, 1, 0)}
        return Calibration.from_cameras(Camera.of(**matrices, width=640, height=480)).for_image(640, 480)

    default, cropped = (277, 160, 120), (535, 110, 200)
    assert (calibration((535, 320, 240), default).fx, calibration(cropped, cropped).cx) == (535, 110)
    with pytest.raises(SenseError, match=r"centre \(160, 120\)"):
        calibration(default, default)
