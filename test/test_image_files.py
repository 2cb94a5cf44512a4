import cv2
import numpy as np
import pytest
from PIL import Image

from sense_ros import SenseError
from sense_ros.camera.image_files import picture_size, read_ids, read_measurements, read_pair, read_rgb

GREY = np.arange(256, dtype=np.uint8).reshape(8, 32)
RGB = np.dstack([GREY] * 3)


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA", "P"])
def test_every_mode_gives_the_same_picture(tmp_path, mode):
    path = tmp_path / "a pícture.png"
    Image.fromarray(GREY).convert(mode).save(path)
    assert np.array_equal(read_rgb(path), RGB)


@pytest.mark.parametrize("bits", [8, 10, 12, 16])
def test_a_sensor_of_any_depth_in_16_bits_is_not_black(tmp_path, bits):
    Image.fromarray(GREY.astype(np.uint16) << (bits - 8)).save(tmp_path / "deep.png")
    assert np.array_equal(read_rgb(tmp_path / "deep.png"), RGB)


@pytest.mark.parametrize("bits", [10, 12, 16])
@pytest.mark.parametrize(("suffix", "channels"), [("png", 3), ("png", 4), ("tif", 3), ("tif", 4), ("ppm", 3)])
def test_deep_colour_is_right_despite_a_hot_pixel(tmp_path, motorcycle, bits, suffix, channels):
    picture = motorcycle[0][::3, ::3].copy()
    stored = np.dstack([picture[..., ::-1].astype(np.uint16) << (bits - 8), np.full(picture.shape[:2], 65535, "u2")])
    stored[0, 0], picture[0, 0] = 65535, 255
    cv2.imwrite(str(path := tmp_path / f"deep.{suffix}"), stored[..., :channels])
    assert np.array_equal(read_rgb(path), picture)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(SenseError, match=f"cannot read .*deep.{suffix}"):
        read_rgb(path)


def test_a_pair_of_files_gets_one_scale(tmp_path):
    for name, shift in (("left.png", 2), ("right.png", 4)):
        Image.fromarray(GREY.astype(np.uint16) << shift).save(tmp_path / name)
    assert np.array_equal(read_pair(tmp_path / "left.png", tmp_path / "right.png"), [RGB >> 2, RGB])


def test_a_photo_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(RGB).save(tmp_path / "photo.jpg", exif=exif, quality=100)
    assert picture_size(tmp_path / "photo.jpg") == (8, 32)
    assert np.allclose(read_rgb(tmp_path / "photo.jpg"), np.rot90(RGB, -1), atol=3)


def test_unreadable_files_are_named(tmp_path):
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (64, 64), np.uint8)).save(tmp_path / "whole.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "whole.png").read_bytes()[:2000])
    (tmp_path / "text.png").write_text("hello")
    Image.new("1", (20000, 1)).save(tmp_path / "wide.png")
    for name, cause in {"cut": "truncated", "text": "not an image", "wide": "limit", "gone": "No such"}.items():
        with pytest.raises(SenseError, match=f"{name}.png.*{cause}"):
            read_rgb(tmp_path / f"{name}.png")


def test_ids_are_a_palettes_indices_and_never_colours(tmp_path):
    image = Image.fromarray(GREY)
    image.putpalette(bytes(reversed(range(256))) * 3)
    image.save(tmp_path / "palette.png")
    assert np.array_equal(read_ids(tmp_path / "palette.png"), GREY)
    Image.fromarray(RGB).save(tmp_path / "colours.png")
    Image.fromarray(GREY).save(tmp_path / "lossy.jpg")
    for name, cause in (("colours.png", "not RGB"), ("lossy.jpg", "JPEG")):
        with pytest.raises(SenseError, match=cause):
            read_ids(tmp_path / name)


def test_only_integer_measurements_are_scaled(tmp_path):
    Image.fromarray(np.array([[0, 1500]], np.uint16)).save(tmp_path / "integers.png")
    Image.fromarray(np.array([[np.inf, 1.5]], np.float32)).save(tmp_path / "floats.tif")
    for name in ("integers.png", "floats.tif"):
        np.testing.assert_allclose(read_measurements(tmp_path / name, step=0.001), [[np.nan, 1.5]], rtol=1e-6)
