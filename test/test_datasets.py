import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from sense_ros import SenseError
from sense_ros.datasets import VOID, open_dataset
from sense_ros.datasets.folder import read_classes


def save(path, value, dtype=np.uint8, shape=(20, 40)):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.broadcast_to(np.array(value, dtype), shape).copy()).save(path)


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "my data"
    for stem in ("a", "b.1"):
        save(root / f"images/{stem}.JPG", 10)
        save(root / f"right/{stem}.png", 20)
        save(root / f"labels/{stem}.png", 3)
        save(root / f"disparity/{stem}.png", [0] * 10 + [640] * 10, np.uint16, (10, 20))
        save(root / f"depth/{stem}.png", 1500, np.uint16, (10, 20))
    (root / "images/._a.JPG").write_text("what macOS leaves")
    (root / "images/Thumbs.db").write_text("what Windows leaves")
    (root / "classes.txt").write_text("3\troad\n")
    return root


def test_a_folder_gives_every_array_at_the_images_size(folder):
    dataset = open_dataset("folder", folder)
    dataset.check()
    assert dataset.names == {3: "road"}
    assert [(frame.name, len(frame.files)) for frame in dataset.frames] == [("a", 5), ("b.1", 5)]
    sample = dataset.frames[1].load()
    assert (sample.left[0, 0, 0], sample.right[0, 0, 0], sample.labels[0, 0]) == (10, 20, 3)
    np.testing.assert_array_equal(sample.disparity, np.tile([np.nan] * 20 + [5.0] * 20, (20, 1)))
    np.testing.assert_allclose(sample.depth, np.full((20, 40), 1.5), rtol=1e-6)


def test_a_folders_split_is_a_list_of_stems(folder):
    (folder / "val.txt").write_bytes(b"\xef\xbb\xbfb.1 \r\n\r\n")
    assert [frame.name for frame in open_dataset("folder", folder, "val").frames] == ["b.1"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda root: (root / "labels/a.png").unlink(), r"labels/a.png: No such file"),
        (lambda root: (root / "right/a.png").unlink(), r"right/a.png: No such file"),
        (lambda root: save(root / "labels/a.png", 3, shape=(10, 20)), r"labels/a.png is 20x10, but .* is 40x20"),
        (lambda root: save(root / "labels/a.png", 3, shape=(20, 40, 3)), r"labels/a.png: labels must be ids"),
        (lambda root: save(root / "depth/a.png", 3, np.uint16, (20, 20)), r"depth/a.png is 20x20"),
        (lambda root: save(root / "depth/a.png", 3), r"depth/a.png: .*16-bit"),
        (lambda root: save(root / "images/a.png", 3), r"same stem"),
        (lambda root: (root / "classes.txt").unlink(), r"classes.txt: No such file"),
    ],
)
def test_a_missing_or_mismatched_file_is_named(folder, spoil, message):
    spoil(folder)
    with pytest.raises(SenseError, match=message):
        open_dataset("folder", folder).check()


def test_a_wrong_format_or_split_is_named(folder):
    for arguments, message in (
        (("ade", folder), "the formats are folder, "),
        (("cityscapes", folder, "val"), "no frames in the cityscapes layout for the split 'val'"),
        (("kitti", folder), "image_2 is missing"),
        (("folder", folder / "gone"), "gone is missing"),
    ):
        with pytest.raises(SenseError, match=message):
            open_dataset(*arguments)


@given(
    names=st.dictionaries(
        st.integers(0, 254), st.from_regex(r"[a-zé0-9]{1,6}(,? [a-z]{1,6})?", fullmatch=True), min_size=1
    ).filter(lambda names: len(set(names.values())) == len(names)),
    row=st.sampled_from(["{}\t{}", " {}  {} ", '{},"{}"', '"{}";"{}";;', "{}: {}", "{}\t{}\t\t"]),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n\t\n", "\n# a remark\n"]),
    start=st.sampled_from(["", "\ufeff", "id\tname\n"]),
)
def test_classes_are_read_as_people_save_them(tmp_path_factory, names, row, newline, start):
    path = tmp_path_factory.getbasetemp() / "classes.txt"
    path.write_bytes((start + newline.join(row.format(*item) for item in names.items())).encode())
    assert read_classes(path) == names


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"road\ncar\n", "line 1: expected an id and a name"),
        (b"0\troad\t128 64 128\n", "line 1: expected an id and a name"),
        (b"0,road,128,64,128\n", "line 1: expected an id and a name"),
        (b"0 road\n0 car\n", "line 2: the id 0 is given twice"),
        (b"0 road\n1 Road\n", "'Road' is given twice"),
        (b"255 road\n", "kept for void"),
        ("0 café".encode("cp1252"), "not UTF-8"),
        (b"\n", "names no class"),
    ],
)
def test_unclear_classes_are_refused(tmp_path, content, message):
    (tmp_path / "classes.txt").write_bytes(content)
    with pytest.raises(SenseError, match=message):
        read_classes(tmp_path / "classes.txt")


def test_cityscapes(tmp_path):
    start = "val/lindau/lindau_000000_000019"
    save(tmp_path / f"leftImg8bit/{start}_leftImg8bit.png", 10)
    save(tmp_path / f"gtFine/{start}_gtFine_labelIds.png", [1] * 20 + [26] * 20)
    assert open_dataset("cityscapes", tmp_path).frames[0].load().right is None
    save(tmp_path / f"rightImg8bit/{start}_rightImg8bit.png", 20)
    save(tmp_path / f"disparity/{start}_disparity.png", [0, 1, 513, 513] * 10, np.uint16)
    dataset = open_dataset("cityscapes", tmp_path)
    sample = dataset.frames[0].load()
    assert (sample.labels[0, 0], dataset.names[sample.labels[0, -1]], sample.right[0, 0, 0]) == (VOID, "car", 20)
    np.testing.assert_array_equal(sample.disparity[0, :3], [np.nan, 0, 2])


def test_phrasecut_and_phrasestereo(tmp_path):
    def square(x):
        return [[x, 2.0], [x + 4.5, 2], [x + 4.5, 6], [x, 6]]

    tasks = [
        {"task_id": "7__1", "image_id": 7, "phrase": "red, round sign", "Polygons": [[square(0), square(10)]]},
        {"task_id": "7__2", "image_id": 7, "phrase": "pole", "Polygons": [[square(20)], [[[1, 1]]]]},
        {"task_id": "7__3", "image_id": 7, "phrase": "pole", "Polygons": [[square(30)]]},
    ]
    (tmp_path / "refer_val.json").write_text(json.dumps(tasks))
    save(tmp_path / "images/7.jpg", 10)
    save(tmp_path / "right/7.png", 20)
    mono, stereo = (open_dataset(name, tmp_path).frames[0].load() for name in ("phrasecut", "phrasestereo"))
    _, again = (frame.load() for frame in open_dataset("auto", tmp_path).frames)
    assert (mono.right, mono.labels, stereo.right[0, 0, 0]) == (None, None, 20)
    assert {phrase: mask.sum() for phrase, mask in stereo.phrases.items()} == {"red, round sign": 50, "pole": 25}
    assert (
        list(again.phrases) == ["pole"] and again.phrases["pole"].sum() == again.phrases["pole"][2:7, 30:35].sum() == 25
    )
    assert again.right[0, 0, 0] == 20
    (tmp_path / "refer_val.json").write_text(json.dumps([{"image_id": 7, "phrase": "pole"}]))
    with pytest.raises(SenseError, match=r"refer_val.json\[0\]\['Polygons'\]"):
        open_dataset("phrasecut", tmp_path)


@pytest.mark.parametrize(
    ("format", "folder", "split", "classes", "seen"),
    [
        ("kitti", "kitti2015", None, 19, "road"),
        ("voc", "voc", "train", 20, "aeroplane"),
        ("cocostuff", "cocostuff", "train2017", 171, "person"),
        ("folder", "dev/camvid", None, 11, "road"),
    ],
)
def test_real_sets(public_data, format, folder, split, classes, seen):
    dataset = open_dataset(format, public_data / folder, split)
    dataset.check()
    assert open_dataset("auto", public_data / folder, split) == dataset
    sample = dataset.frames[0].load()
    assert len(dataset.names) == classes
    assert seen in {dataset.names.get(label) for label in np.unique(sample.labels).tolist()}
    assert (sample.right is not None) == (sample.disparity is not None) == (format == "kitti")
