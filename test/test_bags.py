import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from bag_writer import camera_info, image, stamp, write_bag
from hypothesis import given, settings
from hypothesis import strategies as st
from mcap.writer import IndexType, Writer
from rosbags import rosbag1

from sense_ros import SenseError
from sense_ros.camera.bags import open_bag
from sense_ros.camera.images import decode_image
from sense_ros.camera.pairing import stamp_of
from sense_ros.camera.sqlite_pages import leaf_rows

KINDS = ["sqlite3", "sqlite3-message", "sqlite3-file", "mcap", "mcap-storage", "mcap-file", "ros1", "ros1-lz4"]
# Of a size that gives each a leaf page of its own in SQLite: the rows of a lost leaf are lost together.
FRAMES = np.random.default_rng(0).integers(0, 255, (12, 300, 403, 3), np.uint8)


def entries(indices=range(12)):
    yield camera_info("/camera_info", stamp(indices[0]), range(12), (300, 403))
    yield from (image("/image", stamp(index), FRAMES[index]) for index in indices)


def read(path):
    """The indices of the frames that were read, each checked against what was written, and the damage."""
    with open_bag(path) as bag:
        messages = [bag.message(record) for record in bag.records(["/image"])]
    indices = [[stamp(index) for index in range(12)].index(stamp_of(message)) for message in messages]
    assert all(np.array_equal(decode_image(m), FRAMES[index]) for index, m in zip(indices, messages, strict=True))
    return indices, bag.damage


def storage_file(path):
    return path if path.is_file() else next(file for file in path.iterdir() if file.name != "metadata.yaml")


@pytest.fixture(scope="module", params=KINDS)
def whole(request, tmp_path_factory):
    return write_bag(tmp_path_factory.mktemp("bags") / "drive", entries(), request.param)


def test_a_whole_bag(whole):
    assert read(whole) == read(storage_file(whole)) == (list(range(12)), [])
    with open_bag(whole) as bag:
        assert bag.counts == {"/image": 12, "/camera_info": 1}
        assert list(bag.message(next(bag.records(["/camera_info"]))).p) == list(range(12))


@settings(max_examples=6)
@given(share=st.floats(0.4, 0.99))
def test_a_cut_bag_gives_its_first_frames_intact_and_says_so(whole, tmp_path_factory, share):
    source = storage_file(whole)
    cut, content = tmp_path_factory.mktemp("cut") / source.name, source.read_bytes()
    cut.write_bytes(content[: int(len(content) * share)])
    indices, damage = read(cut.parent)
    assert indices == list(range(len(indices)))
    assert len(indices) >= 12 * share - 4
    assert f"{cut.name} is truncated" in damage[-1]
    assert list(cut.parent.iterdir()) == [cut]
    cut.unlink()


def test_damage_in_the_middle_is_reported(tmp_path):
    path = write_bag(tmp_path / "drive", entries(), "ros1-bz2")
    content = bytearray(path.read_bytes())
    content[len(content) // 2 + 100_000] ^= 0xFF
    path.write_bytes(content)
    assert read(path) == (list(range(6)), ["drive.bag is damaged; 6 of 12 messages could be read"])


@pytest.mark.parametrize("seed", range(8))
def test_random_damage_gives_frames_or_a_message_and_never_a_crash(whole, tmp_path, seed):
    source, random = storage_file(whole), np.random.default_rng(seed)
    content = np.frombuffer(source.read_bytes(), np.uint8).copy()
    # Both ends hold the headers and the index.
    places = random.integers(-1500, 1500, 6)
    content[places] = random.integers(0, 256, len(places))
    (tmp_path / source.name).write_bytes(content[: len(content) - seed % 2 * 2000].tobytes())
    try:
        with open_bag(tmp_path / source.name) as bag:
            assert len(list(bag.records(bag.types))) <= 13
    except SenseError as error:
        assert "no message" in str(error)


def test_messages_left_in_the_write_ahead_log_are_read(tmp_path):
    source = storage_file(write_bag(tmp_path / "drive", entries(), "sqlite3"))
    with closing(sqlite3.connect(source, isolation_level=None)) as database:
        rows = database.execute("SELECT * FROM messages WHERE id > 10").fetchall()
        database.execute("DELETE FROM messages WHERE id > 10")
        database.execute("PRAGMA journal_mode = WAL")
        database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", rows)
        shutil.copytree(source.parent, tmp_path / "killed")
    assert read(tmp_path / "killed")[0] == list(range(12))


def test_the_parts_of_a_bag_are_read_in_order(tmp_path):
    folder = tmp_path / "run #1?"
    folder.mkdir()
    for part, indices in ((2, range(2)), (10, range(2, 4))):
        storage_file(write_bag(tmp_path / str(part), entries(indices), "sqlite3")).rename(folder / f"run#_{part}.db3")
    (folder / "metadata.yaml").write_text(
        "rosbag2_bagfile_information: {relative_file_paths: ['run#_2.db3', 'run#_10.db3', 'run#_11.db3']}"
    )
    assert read(folder) == ([0, 1, 2, 3], ["run#_11.db3, a part of the bag, is missing"])


def test_what_is_not_a_bag_is_named(tmp_path):
    for name in ("text.mcap", "text.db3", "text.bag", "notes.txt"):
        (tmp_path / name).write_text("hello")
    for name, message in {
        "text.mcap": "no message",
        "text.db3": "no message",
        "text.bag": "no message",
        "notes.txt": "not a bag",
        "gone": "missing",
        ".": "several bags",
    }.items():
        with pytest.raises(SenseError, match=message):
            read(tmp_path / name)


def test_a_bag_of_the_real_recorder(public_data):
    with open_bag(public_data / "bags" / "ait_images") as bag:
        images = [decode_image(bag.message(record)) for record in bag.records(["/image"])]
    assert ([picture.shape[2] for picture in images], bag.damage) == ([3, 3, 3], [])


@given(
    rows=st.lists(st.tuples(st.integers(-(2**63), 2**63 - 1), st.integers(0, 5000), st.text("aé", max_size=9))),
    page_size=st.sampled_from([512, 4096, 65536]),
)
def test_reading_pages_gives_the_rows_that_sqlite_wrote(tmp_path_factory, rows, page_size):
    path = tmp_path_factory.mktemp("pages") / "rows.db3"
    rows = [(number, FRAMES[0].tobytes()[:size], words) for number, size, words in rows]
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(f"PRAGMA page_size = {page_size}; PRAGMA synchronous = OFF; CREATE TABLE t(a, b, c)")
        database.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
    assert list(leaf_rows(path)) == rows


@pytest.mark.parametrize("name", ["drive (copy)", "DRIVE.MCAP", "drive.db3"])
def test_a_bag_is_known_by_its_content(whole, tmp_path, name):
    shutil.copy(storage_file(whole), tmp_path / name)
    assert read(tmp_path / name) == (list(range(12)), [])
    assert read(tmp_path)[0] == list(range(12))


def test_renamed_parts_are_read_in_the_order_of_time(tmp_path):
    (folder := tmp_path / "run").mkdir()
    for name, indices in (("yard", range(2)), ("hall", range(2, 4))):
        storage_file(write_bag(tmp_path / name, entries(indices))).rename(folder / f"{name}.mcap")
    (folder / "metadata.yaml").write_text("rosbag2_bagfile_information: {relative_file_paths: [a_0.mcap, a_1.mcap]}")
    assert read(folder) == ([0, 1, 2, 3], [])


@pytest.mark.parametrize(
    "layout", [{}, {"use_chunking": False}, {"index_types": IndexType.CHUNK}, {"use_statistics": False}]
)
def test_ros_1_in_mcap_with_any_index(tmp_path, layout):
    with (
        rosbag1.Reader(write_bag(tmp_path / "old", entries(), "ros1")) as old,
        (tmp_path / "a.mcap").open("wb") as file,
    ):
        (writer := Writer(file, **layout)).start("ros1")
        channel = writer.register_channel("/image", "ros1", writer.register_schema("sensor_msgs/Image", "ros1msg", b""))
        for _, time, data in old.messages([one for one in old.connections if one.topic == "/image"]):
            writer.add_message(channel, time, data, time)
        writer.finish()
    assert read(tmp_path / "a.mcap") == (list(range(12)), [])
