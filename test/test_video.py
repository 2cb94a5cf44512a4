"""Video on topics and in files, and folders of images."""

import contextlib
import tracemalloc
from types import SimpleNamespace

import av
import numpy as np
import pytest
from bag_writer import compressed, header, image, read_shots, stamp, write_bag
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from sense_ros import SenseError
from sense_ros.camera.pairing import SECOND, stamp_of
from sense_ros.camera.recordings import open_recording
from sense_ros.camera.topics import Topics
from sense_ros.camera.video import PACKET_TYPE, VideoDecoder
from sense_ros.replay.shots import Shots

COUNT = 8
OPTIONS = {
    "libx264": {"x264-params": "keyint=4:bframes=2:b-adapt=0:scenecut=0:threads=1"},
    "libx265": {"x265-params": "keyint=4:bframes=2:open-gop=0:repeat-headers=1:log-level=none:pools=none"},
}


def picture(index):
    """A red bar on the left that brightens with the index."""
    pixels = np.full((64, 96, 3), 40, np.uint8)
    pixels[:, :32, 0] = 60 + 20 * (index % COUNT)
    return pixels


def index_of(pixels):
    index = round((pixels[:, :24, 0].mean() - 60) / 20)
    assert np.abs(pixels.astype(int) - picture(index)).mean() < 4
    return index


def encoded(encoder, count):
    for index in range(count):
        frame = av.VideoFrame.from_ndarray(picture(index), format="rgb24")
        frame.pts = index
        yield from encoder.encode(frame)
    yield from encoder.encode(None)


def packets(codec="libx264"):
    """In the order of decoding, with the index of each one's frame."""
    encoder = av.CodecContext.create(codec, "w")
    encoder.width, encoder.height, encoder.pix_fmt, encoder.options = 96, 64, "yuv420p", dict(OPTIONS[codec])
    return [(packet.pts, bytes(packet)) for packet in encoded(encoder, COUNT)]


def write_video(path, count=COUNT, rotation=0, **options):
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream("libx264", 20, options=OPTIONS["libx264"], width=96, height=64)
        if rotation:
            stream.set_display_rotation(rotation)
        container.mux(list(encoded(stream, count)))
    return path


def video_bag(path, recorded, name, is_packet=False):
    def entry(place, index, data):
        fields = {"header": header(stamp(index)), "encoding": name, "pts": index, "data": np.frombuffer(data, np.uint8)}
        if is_packet:
            return "/image/ffmpeg", stamp(place), PACKET_TYPE, fields
        return "/image/compressed", stamp(place), *compressed("", stamp(index), data, name)[2:]

    return write_bag(path, [entry(place, *packet) for place, packet in enumerate(recorded)])


@pytest.mark.parametrize(
    ("codec", "name", "is_packet"),
    [
        ("libx264", "h264", False),
        ("libx264", "h264;yuv420p;bgr8;bgr8", True),
        ("libx265", "H265", False),
        ("libx265", "hevc_nvenc", True),
    ],
)
def test_each_packet_gives_its_frame_under_its_own_stamp(tmp_path, codec, name, is_packet):
    recorded = packets(codec)
    assert sorted(recorded) != recorded
    shots = read_shots(video_bag(tmp_path / "bag", recorded, name, is_packet))[1]
    assert [(index_of(shot.decode().left), stamp_of(shot)) for shot in shots] == [(n, stamp(n)) for n in range(COUNT)]


@pytest.mark.parametrize(("codec", "name"), [("libx264", "h264"), ("libx265", "h265")])
def test_a_recording_that_starts_between_key_frames_begins_at_the_next_and_says_so(tmp_path, codec, name):
    said = []
    shots = read_shots(video_bag(tmp_path / "bag", packets(codec)[1:], name), said.append)[1]
    assert [index_of(shot.decode().left) for shot in shots] == [4, 5, 6, 7]
    assert "key frame" in said[0]


@pytest.mark.parametrize("encoding", ["mono8", "bayer_rggb8"])
def test_one_channel_that_was_sent_as_the_luma_comes_back_as_it_was(tmp_path, encoding):
    pixels = np.tile(np.uint8([[250, 120], [120, 5]]), (32, 45))
    encoder = av.CodecContext.create("libx264", "w")
    encoder.width, encoder.height, encoder.pix_fmt, encoder.options = 90, 64, "yuv420p", {"qp": "0"}
    frame = av.VideoFrame.from_ndarray(np.pad(pixels, ((0, 32), (0, 0))), format="yuv420p")
    recorded = [(0, bytes(packet)) for packet in (*encoder.encode(frame), *encoder.encode(None))]
    (shot,) = read_shots(video_bag(tmp_path / "bag", recorded, f"h264;yuv420p;{encoding};{encoding}", True))[1]
    assert (shot.decode().left == (pixels[..., None] if encoding == "mono8" else (250, 120, 5))).all()


@given(st.lists(st.binary(max_size=30), max_size=3))
def test_a_decoder_lives_through_garbage(junk):
    decoder, found = VideoDecoder(), []
    for data in (*(b"\0\0\1" + one for one in junk), *(data for _, data in packets())):
        with contextlib.suppress(SenseError):
            found += decoder.images(SimpleNamespace(header="one", format="h264", data=data))
    assert index_of([*found, *decoder.finish()][-1].data.reshape(64, 96, 3)) == COUNT - 1


@pytest.mark.parametrize("name", ["my clip #1.mp4", "clip.mkv", "clip.h264", "clip.ts"])
def test_a_video_file(tmp_path, name):
    shots = read_shots(write_video(tmp_path / name))[1]
    assert [index_of(shot.decode().left) for shot in shots] == list(range(COUNT))
    assert np.diff([stamp_of(shot) for shot in shots]) == pytest.approx(SECOND / 20)


def test_a_phones_video_is_turned_upright(tmp_path):
    if not hasattr(av.VideoStream, "set_display_rotation"):
        pytest.skip("this PyAV writes no rotation")
    left = read_shots(write_video(tmp_path / "phone.mov", rotation=-90))[1][0].decode().left
    assert index_of(np.rot90(left)) == 0


def test_a_video_that_is_cut_short_says_so_and_a_playlist_is_not_followed(tmp_path):
    content = write_video(tmp_path / "whole.mp4", 40, movflags="faststart").read_bytes()
    (tmp_path / "cut.mp4").write_bytes(content[:-500])
    with open_recording(tmp_path / "cut.mp4") as source:
        assert 0 < len(list(source.records(source.types))) < 40 and "truncated" in source.damage[0]
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile whole.mp4\n")
    (tmp_path / "empty.mp4").touch()
    for name in ("list.mp4", "empty.mp4"):
        with pytest.raises(SenseError, match="nor a video"):
            read_shots(tmp_path / name)


@pytest.mark.parametrize("kind", ["video", "mcap", "sqlite3"])
def test_ten_times_the_frames_take_no_more_memory(tmp_path, kind):
    def peak(count):
        entries = (image("/video", stamp(index), picture(index)) for index in range(count))
        path = (
            write_video(tmp_path / f"{count}.mp4", count)
            if kind == "video"
            else write_bag(tmp_path / str(count), entries, kind)
        )
        tracemalloc.start()
        with open_recording(path) as source:
            assert (
                sum(shot.decode().left.size > 0 for _, _, shot in Shots(source, Topics("/video"), pytest.fail)) == count
            )
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(1200) < peak(120) + 50 * picture(0).nbytes


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)


def test_a_folder_is_read_in_the_order_of_its_numbers(tmp_path):
    for index, name in enumerate(("frame2.png", "Frame9.JPG", "frame10.png")):
        save(tmp_path / name, picture(index))
    (tmp_path / "._frame2.png").write_text("what macOS leaves")
    (tmp_path / "frame11.png").write_text("no image")
    said = []
    assert [index_of(shot.decode().left) for shot in read_shots(tmp_path, said.append)[1]] == [0, 1, 2]
    assert "frame11.png" in said[0]


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("left/{}.png", "right/{}.png"),
        ("left_{}.png", "right_{}.png"),
        ("{}_L.png", "{}_R.png"),
        ("image_02/data/{}.png", "image_03/data/{}.png"),
        ("cam0/data/140363657976355558{}.png", "cam1/data/140363657976355558{}.png"),
    ],
)
def test_the_views_of_a_folder_pair_by_name(tmp_path, left, right):
    for name, indices in ((left, (0, 1, 2)), (right, (0, 2))):
        for index in indices:
            save(tmp_path / name.format(index), picture(index + 4 * (name is right)))
    frames = [shot.decode() for shot in read_shots(tmp_path)[1]]
    assert [(index_of(frame.left), index_of(frame.right)) for frame in frames] == [(0, 4), (2, 6)]


@pytest.mark.parametrize(
    ("colour", "depth"),
    [
        ("frame-{}.color.png", "frame-{}.depth.png"),
        ("{}.png", "{}_depth.png"),
        ("rgb/rgb_{}.png", "depth/Depth_{}.png"),
    ],
)
def test_depth_among_a_folders_pictures_is_their_depth(tmp_path, colour, depth):
    for index in range(2):
        save(tmp_path / colour.format(index), picture(index))
        save(tmp_path / depth.format(index), np.full((64, 96), 1000 * (index + 1), np.uint16))
    frames = [shot.decode() for shot in read_shots(tmp_path)[1]]
    assert [(index_of(frame.left), frame.depth.max()) for frame in frames] == [(0, 1), (1, 2)]


def test_photos_whose_names_happen_to_hold_a_side_are_all_read(tmp_path):
    for index, name in enumerate(("hall.png", "turn left.png", "turn right.png")):
        save(tmp_path / name, picture(index))
    assert [index_of(shot.decode().left) for shot in read_shots(tmp_path)[1]] == [0, 1, 2]


@pytest.mark.parametrize(("lists", "metres"), [((), 5), (("rgb.txt", "depth.txt"), 1)])
def test_a_folders_depth_is_in_millimetres_or_tums_unit(tmp_path, lists, metres):
    save(tmp_path / "rgb/1305031102.175304.png", picture(0))
    save(tmp_path / "depth/1305031102.175304.png", np.uint16([[5000, 65535, 0]] * 2))
    for name in lists:
        (tmp_path / name).touch()
    (shot,) = read_shots(tmp_path)[1]
    np.testing.assert_allclose(shot.decode().depth[0], [metres, np.nan, np.nan], rtol=1e-6)
    assert stamp_of(shot) == 1305031102175304000


def test_the_nodes_input_follows_video_live():
    pytest.importorskip("rclpy")
    from ros_harness import new_namespace
    from sensor_msgs.msg import CompressedImage

    from sense_ros.nodes.camera_input import CameraInput
    from sense_ros.nodes.client import Client
    from sense_ros.nodes.parameters import InputSettings
    from sense_ros.nodes.ros_messages import fill
    from sense_ros.settings import Settings

    with Client(new_namespace()) as client:
        shots, recorded = [], packets()
        camera = CameraInput(client.node, {"left": "image"}, shots.append)
        client.advertise("image/compressed", CompressedImage, 20)

        def play():
            camera.refresh(Settings.of({"matcher": "none"}), InputSettings())
            for index, data in [(0, b"junk"), *recorded]:
                client.send("image/compressed", fill(CompressedImage(), compressed("", stamp(index), data, "h264")[3]))

        client.wait_for(lambda: len(shots) > COUNT, "frames", repeat=play)
    assert all(stamp(index_of(shot.decode().left)) == stamp_of(shot) for shot in shots)
    assert len(set(map(stamp_of, shots))) == COUNT
