import array
import contextlib
import io
import struct
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from sense_ros.camera.assembler import Assembler
from sense_ros.camera.images import ENCODINGS, decode_depth, decode_disparity, decode_image, decode_images
from sense_ros.errors import SenseError

HEADER = SimpleNamespace(frame_id="camera")


@pytest.fixture(scope="module")
def picture(motorcycle):
    return np.ascontiguousarray(motorcycle[0][100:340, 200:520])


def raw(pixels, encoding, padding=0, big_endian=False, **overrides):
    rows = pixels.astype(pixels.dtype.newbyteorder(">" if big_endian else "<"), order="C")
    rows = np.pad(rows.reshape(len(pixels), -1).view(np.uint8), ((0, 0), (0, padding)), constant_values=255)
    height, width = pixels.shape[:2]
    fields = {"height": height, "width": width, "step": rows.shape[1], "data": array.array("B", rows.tobytes())}
    return SimpleNamespace(header=HEADER, encoding=encoding, is_bigendian=big_endian, **{**fields, **overrides})


def compressed(pixels, suffix, description, prefix=b""):
    return SimpleNamespace(header=HEADER, format=description, data=prefix + cv2.imencode(suffix, pixels)[1].tobytes())


def mosaic(picture, pattern):
    result = np.empty(picture.shape[:2], picture.dtype)
    for place, color in enumerate(pattern):
        row, column = divmod(place, 2)
        result[row::2, column::2] = picture[row::2, column::2, "rgb".index(color)]
    return result


def yuv(picture):
    """BT.601, studio range."""
    matrix = np.array([[65.481, 128.553, 24.966], [-37.797, -74.203, 112], [112, -93.786, -18.214]]) / 255
    return np.moveaxis((picture @ matrix.T + (16, 128, 128)).round().astype(np.uint8), 2, 0)


def error(decoded, picture):
    return np.abs(decoded.astype(int) - picture).mean()


@pytest.mark.parametrize(
    ("encoding", "order"),
    [("rgb8", "rgb"), ("bgr8", "bgr"), ("rgba8", "rgba"), ("bgra8", "bgra"), ("8UC3", "bgr"), ("8UC4", "bgra")],
)
def test_colour_orders_give_the_same_picture(picture, encoding, order):
    pixels = np.dstack([picture, np.full(picture.shape[:2], 9, np.uint8)])[..., ["rgba".index(c) for c in order]]
    assert np.array_equal(decode_image(raw(pixels, encoding)), picture)
    wide = raw(pixels.astype(np.uint16) * 257, encoding.replace("8", "16"), big_endian=True)
    assert np.array_equal(decode_image(wide), picture)


@pytest.mark.parametrize("encoding", ["mono8", "8UC1"])
def test_grey_fills_three_channels(picture, encoding):
    assert np.array_equal(decode_image(raw(picture[..., 1], encoding)), picture[..., [1, 1, 1]])


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
def test_a_sensor_that_fills_part_of_16_bits_is_not_black(picture, bits):
    grey = (picture[..., 1] * ((2**bits - 1) / 255)).round().astype(np.uint16)
    assert np.array_equal(decode_image(raw(grey, "mono16"))[..., 0], picture[..., 1])


def test_both_views_get_one_scale():
    dim, lit = np.full((2, 2), 1000, np.uint16), np.array([[1000, 1000], [1000, 4000]], np.uint16)
    left, right = decode_images(raw(dim, "mono16"), raw(lit, "mono16"))
    assert left[0, 0, 0] == right[0, 0, 0]


@pytest.mark.parametrize("encoding", ["mono16", "rgb16", "bayer_rggb16"])
@pytest.mark.parametrize("hot", [4095, 65535])
def test_a_hot_pixel_changes_no_other(picture, encoding, hot):
    dim = (picture if encoding == "rgb16" else mosaic(picture, "rggb")).astype(np.uint16) * 4
    spoilt = dim.copy()
    spoilt[0, 0] = hot
    assert np.array_equal(decode_image(raw(spoilt, encoding))[3:], decode_image(raw(dim, encoding))[3:])


@pytest.mark.parametrize("pack", [lambda grey: raw(grey, "mono16"), lambda grey: compressed(grey, ".png", "png")])
def test_a_camera_keeps_its_scale_in_the_dark_whichever_frames_are_decoded(picture, pack):
    grey, camera, other = picture[..., 1].astype(np.uint16), Assembler(), Assembler()
    shots = [camera.add("left", pack(grey << shift)) for shift in (4, 2, 0, 4, 1, 2, 2)]
    for index, shift in ((6, 2), (2, 4), (3, 0)):
        assert np.array_equal(shots[index].decode().left[..., 0], grey >> shift)
    assert np.array_equal(other.add("left", pack(grey << 2)).decode().left[..., 0], grey)


def test_a_camera_recovers_from_a_frame_of_garbage_and_follows_a_new_mode(picture):
    grey, camera = picture[..., 1].astype(np.uint16), Assembler()
    camera.add("left", raw(np.full_like(grey, 65535), "mono16"))
    camera.add("left", raw(grey, "mono16", step=1))
    shots = [camera.add("left", raw(grey << 4, "mono16")) for _ in range(100)]
    assert np.array_equal(shots[-1].decode().left[..., 0], grey)
    assert np.array_equal(camera.add("left", raw(grey[::2] << 2, "mono16")).decode().left[..., 0], grey[::2])


@pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
def test_bayer_patterns_follow_ros_names(picture, pattern):
    assert error(decode_image(raw(mosaic(picture, pattern), f"bayer_{pattern}8")), picture) < 6
    assert error(decode_image(raw(mosaic(picture.astype(np.uint16) * 16, pattern), f"bayer_{pattern}16")), picture) < 6


@pytest.mark.parametrize("encoding", ["uyvy", "yuv422", "yuyv", "yuv422_yuy2"])
def test_packed_yuv(picture, encoding):
    y, u, v = yuv(picture)
    chroma = np.dstack([u[:, ::2], v[:, ::2]]).reshape(y.shape)
    pixels = np.dstack([chroma, y] if encoding in ("uyvy", "yuv422") else [y, chroma])
    assert error(decode_image(raw(pixels, encoding, padding=6)), picture) < 4


@pytest.mark.parametrize("encoding", ["nv12", "nv21"])
def test_planar_yuv(picture, encoding):
    y, u, v = yuv(picture)
    chroma = np.dstack([u, v] if encoding == "nv12" else [v, u])[::2, ::2].reshape(-1, y.shape[1])
    assert error(decode_image(raw(np.vstack([y, chroma]), encoding, padding=32, height=len(y))), picture) < 5


def test_compressed_images(picture):
    bgr = picture[..., ::-1]
    assert np.array_equal(decode_image(compressed(bgr, ".png", "rgb8; png compressed bgr8")), picture)
    assert np.array_equal(decode_image(compressed(picture, ".png", "bgr8; png compressed rgb8")), picture)
    assert np.array_equal(decode_image(compressed(bgr.astype(np.uint16) * 4, ".tiff", "tiff")), picture)
    assert error(decode_image(compressed(bgr, ".jpg", "jpeg")), picture) < 5
    assert error(decode_image(compressed(mosaic(picture, "grbg"), ".png", "bayer_grbg8; png compressed ")), picture) < 6


@given(st.data(), st.sampled_from(sorted(ENCODINGS.keys() - {"nv24"})), st.integers(0, 9), st.booleans())
def test_padding_and_byte_order_change_nothing(data, encoding, padding, big_endian):
    element, channels, _ = ENCODINGS[encoding]
    pixels = data.draw(arrays(element, (6, 2 * data.draw(st.integers(2, 5)), channels)))
    height = {"nv12": 4, "nv21": 4}.get(encoding, 6)
    decoded = decode_image(raw(pixels, encoding, padding, big_endian, height=height))
    assert np.array_equal(decoded, decode_image(raw(pixels, encoding, height=height)))
    assert decoded.shape == (height, pixels.shape[1], 3) and decoded.dtype == np.uint8 and decoded.flags.c_contiguous


@given(st.sampled_from([*sorted(ENCODINGS), "32FC1", ""]), *[st.integers(0, 5)] * 2, st.integers(0, 40), st.binary())
def test_any_message_decodes_or_is_refused(encoding, height, width, step, data):
    message = SimpleNamespace(encoding=encoding, height=height, width=width, step=step, data=data * 9, is_bigendian=0)
    for decode in (decode_image, decode_depth):
        with contextlib.suppress(SenseError):
            assert decode(message).shape[:2] == (height, width)


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"data": bytes(47)}, "data is short"),
        ({"step": 4}, "step is 4"),
        ({"width": 0}, "empty"),
        ({"width": 20000}, "the limit is"),
    ],
)
def test_a_broken_image_names_its_fault(overrides, cause):
    with pytest.raises(SenseError, match=cause):
        decode_image(raw(np.zeros((4, 4, 3), np.uint8), "rgb8", **overrides))


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
@pytest.mark.parametrize("share", [0, 0.001, 0.5])
def test_a_cut_compressed_image_is_refused(picture, suffix, share):
    message = compressed(picture, suffix, suffix[1:])
    message.data = message.data[: int(share * len(message.data))]
    with pytest.raises(SenseError, match="not a whole"):
        decode_image(message)


def test_a_small_file_of_a_huge_image_is_refused():
    file = io.BytesIO()
    Image.new("1", (7000, 7000)).save(file, "PNG")
    with pytest.raises(SenseError, match="the limit is"):
        decode_image(SimpleNamespace(format="png", data=file.getvalue()))


def test_depth_is_in_metres_with_nan_for_unknown():
    expected = [[np.nan, 1.5, 4]]
    millimetres = np.array([[0, 1500, 4000]], np.uint16)
    inverse = np.array([[0, 4100, 1600]], np.uint16)
    for message in (
        raw(millimetres, "16UC1", padding=3, big_endian=True),
        raw(np.array([[np.inf, 1.5, 4]], np.float32), "32FC1"),
        compressed(millimetres, ".png", "16UC1; compressedDepth png", bytes(12)),
        compressed(inverse, ".png", "32FC1; compressedDepth", struct.pack("<iff", 0, 6000, 100)),
    ):
        np.testing.assert_allclose(decode_depth(message), expected)
    with pytest.raises(SenseError, match="not 'mono8'"):
        decode_depth(raw(np.zeros((2, 2), np.uint8), "mono8"))


def test_disparity_under_the_minimum_is_unknown():
    message = SimpleNamespace(image=raw(np.array([[-1, 1, 2, 7.5]], np.float32), "32FC1"), min_disparity=2.0)
    np.testing.assert_array_equal(decode_disparity(message), [[np.nan, np.nan, 2, 7.5]])


@pytest.mark.parametrize("padding", [0, 16])
def test_nv24(picture, padding):
    y, u, v = yuv(picture)
    chroma = np.pad(np.dstack([u, v]), ((0, 0), (0, padding), (0, 0)))
    message = raw(y, "nv24", padding)
    message.data += array.array("B", chroma.tobytes())
    assert error(decode_image(message), picture) < 1


@pytest.mark.parametrize(
    ("encoding", "element", "scale"),
    [("32FC3", "f4", 1 / 255), ("64FC3", "f8", 1), ("16SC3", "i2", 16), ("32SC3", "i4", 1), ("8SC3", "i1", 1)],
)
def test_signed_and_floating_pictures(picture, encoding, element, scale):
    picture = picture // 2 if element == "i1" else picture
    assert np.array_equal(decode_image(raw((picture[..., ::-1] * float(scale)).astype(element), encoding)), picture)
    with pytest.raises(SenseError, match="two channels"):
        decode_image(raw(picture[..., :2].astype(element), encoding.replace("C3", "C2")))
