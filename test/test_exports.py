"""One labelled frame, as each tool exports it."""

import contextlib
import json
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image
from pycocotools import mask as coco_masks

from sense_ros import SenseError
from sense_ros.datasets import VOID, format_of, open_dataset

WIDTH, HEIGHT = 40, 20
ROAD, CAR = np.array([[0, 10], [40, 10], [40, 20], [0, 20]]), np.array([[4, 6], [14, 6], [14, 14], [4, 14]])
IDS = np.zeros((HEIGHT, WIDTH), np.uint8)
IDS[10:], IDS[6:14, 4:14] = 1, 2
PHOTO = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
COLOURS = np.uint8([[0, 0, 0], [250, 50, 83], [51, 221, 255]])


def runs(values):
    return [0] * int(values.flat[0]) + [len(list(run)) for _, run in groupby(values.flat)]


def coco(name, car=None, others=()):
    categories = [(0, "street", "none"), (255, "road", "street"), (7, "parked car", "street")]
    shapes = [(7, car or [CAR.ravel().tolist()]), (255, [ROAD.ravel().tolist()]), *others]
    return json.dumps(
        {
            "images": [{"id": 3, "file_name": name, "width": WIDTH, "height": HEIGHT}],
            "categories": [{"id": n, "name": own, "supercategory": above} for n, own, above in categories],
            "annotations": [
                {"image_id": 3, "category_id": n, "segmentation": s, "bbox": [30, 0, 5, 15]} for n, s in shapes
            ],
        }
    )


def cvat(mask=IDS[6:14, 2:14] == 2):
    points = ";".join(f"{x}.00,{y}.00" for x, y in ROAD)
    return (
        "<annotations><meta><job><labels><label><name>road</name></label><label><name>parked car</name></label>"
        f'</labels></job></meta><image id="0" name="a b.jpg" width="{WIDTH}" height="{HEIGHT}">'
        f'<mask label="parked car" rle="{str(runs(mask))[1:-1]}" left="2" top="6" width="12" height="8" z_order="1"/>'
        f'<polygon label="road" points="{points}" z_order="0"/><polyline label="road" points="0,0;9,9"/></image>'
        "</annotations>"
    )


def brush(mask):
    bits = f"{4 * mask.size:032b}{7:05b}" + "".join(f"{size - 1:04b}" for size in (3, 4, 8, 16))
    for is_set, run in groupby(mask.flat):
        count = len(list(run))
        bits += f"000{3:03b}{9:08b}{0:08b}{0:08b}{255:08b}" * count if is_set else f"111{4 * count - 1:016b}{0:08b}"
    return [int(bits[start : start + 8].ljust(8, "0"), 2) for start in range(0, len(bits), 8)]


def labelstudio(mask=IDS == 2):
    values = [
        {"points": (100 * ROAD / (WIDTH, HEIGHT)).tolist(), "polygonlabels": ["road"]},
        {"format": "rle", "rle": brush(mask), "brushlabels": ["parked car"]},
    ]
    result = [{"original_width": WIDTH, "original_height": HEIGHT, "value": value} for value in values]
    annotations = [{"result": result}, {"result": [], "was_cancelled": True}]
    return json.dumps(
        [
            {"annotations": annotations, "data": {"image": "/data/upload/1/0a1b2c3d-a%20b.jpg"}},
            {"annotations": [], "data": {"image": "/data/upload/1/unseen.jpg"}},
        ]
    )


YOLO = "".join(f"{n} {' '.join(map(str, (own / (WIDTH, HEIGHT)).flat))}\n" for n, own in ((1, CAR), (0, ROAD)))
LABELMAP = "# label:color_rgb:parts:actions\nbackground:0,0,0::\nroad:250,50,83::\nparked car:51,221,255::\n"
PACKED = coco_masks.encode(np.asfortranarray(IDS == 2, np.uint8))
EXPORTS = {
    "coco of Roboflow": {
        "train/_annotations.coco.json": coco("b.jpg"),
        "train/a.jpg": PHOTO[:5],
        "valid/_annotations.coco.json": coco("a.jpg"),
        "valid/a.jpg": PHOTO,
    },
    "coco of CVAT": {
        "annotations/instances_default.json": coco("a.jpg", {"size": [HEIGHT, WIDTH], "counts": runs(IDS.T == 2)}),
        "images/default/a.jpg": PHOTO,
    },
    "coco of Label Studio": {
        "result.json": coco("..\\..\\media\\upload\\a.jpg", {**PACKED, "counts": PACKED["counts"].decode()}),
        "images/a.jpg": PHOTO,
    },
    "cvat": {"annotations.xml": cvat(), "images/a b.jpg": PHOTO},
    "labelstudio": {"project-1.json": labelstudio(), "a b.jpg": PHOTO},
    "roboflow": {
        "valid/_classes.csv": "Pixel Value, Class\n0, background\n1, road\n2, parked car",
        "valid/a.rf.1.jpg": PHOTO,
        "valid/a.rf.1_mask.png": IDS,
    },
    "voc of CVAT": {
        "labelmap.txt": LABELMAP,
        "ImageSets/Segmentation/default.txt": "day 1/a.1\n",
        "JPEGImages/day 1/a.1.PNG": PHOTO,
        "SegmentationClass/day 1/a.1.png": COLOURS[IDS],
    },
    "voc of labelme": {
        "class_names.txt": "_background_\nroad\nparked car",
        "JPEGImages/a.jpg": PHOTO,
        "SegmentationClass/a.png": IDS,
    },
    "yolo of Roboflow": {
        "valid/labels/a.txt": YOLO,
        "data.yaml": "train: ../train/images\nval: ../valid/images\nnc: 2\nnames: ['road', 'parked car']\n",
        "valid/images/a.jpg": PHOTO,
    },
    "yolo of CVAT": {
        "data.yaml": "names:\n  0: road\n  1: parked car\npath: .\ntrain: train.txt\n",
        "train.txt": "data/images/train/a.jpg\n",
        "images/train/a.jpg": PHOTO,
        "labels/train/a.txt": YOLO,
    },
    "yolo of Label Studio": {"classes.txt": "road\nparked car\n", "images/a.jpg": PHOTO, "labels/a.txt": YOLO},
}


def write(root, files, **how):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            (root / name).write_text(content, **how)
        else:
            Image.fromarray(content).save(root / name)
    return root


def masks(root, split=None):
    dataset = open_dataset("auto", root, split)
    dataset.check()
    labels = dataset.frames[0].load().labels
    return {name: labels == label for label, name in dataset.names.items()}


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("how", [{}, {"encoding": "utf-8-sig", "newline": "\r\n"}])
def test_an_export_is_recognised_and_each_class_has_its_pixels(tmp_path, name, how):
    assert format_of("auto", write(tmp_path, EXPORTS[name], **how)) == name.split()[0]
    assert len(open_dataset("auto", tmp_path).frames) == 1
    np.testing.assert_equal(masks(tmp_path), {"road": IDS == 1, "parked car": IDS == 2})


@settings(max_examples=20)
@given(arrays(bool, (8, 12)))
def test_any_mask_comes_back_from_each_tools_run_lengths(tmp_path_factory, patch):
    mask = np.pad(patch, ((6, 6), (2, 26)))
    for name, text in {
        "annotations.xml": cvat(patch),
        "tasks.json": labelstudio(mask),
        "result.json": coco("a b.jpg", {"size": [HEIGHT, WIDTH], "counts": runs(mask.T)}),
    }.items():
        root = write(tmp_path_factory.mktemp("runs"), {name: text, "a b.jpg": PHOTO})
        assert np.array_equal(masks(root)["parked car"], mask)


@settings(max_examples=150)
@given(st.sampled_from(sorted(EXPORTS)), st.floats(0, 1), st.integers(0, 9), st.text('[]{}<":,-\n 019.e', max_size=4))
def test_any_damaged_export_is_read_or_refused(tmp_path_factory, name, share, length, junk):
    file, text = next(iter(EXPORTS[name].items()))
    start = int(share * len(text))
    root = write(
        tmp_path_factory.mktemp("damaged"), {**EXPORTS[name], file: text[:start] + junk + text[start + length :]}
    )
    with contextlib.suppress(SenseError):
        assert all(mask.shape == IDS.shape for mask in masks(root).values())


def test_a_box_among_outlines_is_void_where_they_leave_it_open(tmp_path):
    write(tmp_path, {"result.json": coco("a.jpg", others=[(7, [])]), "a.jpg": PHOTO})
    labels = open_dataset("coco", tmp_path, "train").frames[0].load().labels
    assert (labels == VOID).sum() == (labels[:10, 30:35] == VOID).sum() == 50


@pytest.mark.parametrize(
    ("name", "changes", "split", "cause"),
    [
        ("voc of labelme", {"class_names.txt": None}, None, "list its classes"),
        ("voc of labelme", {"class_names.txt": "road\ncar"}, None, "the id 0 or 1"),
        ("voc of CVAT", {"labelmap.txt": LABELMAP.replace("83", "84")}, None, r"colour \(250, 50, 83\)"),
        ("yolo of CVAT", {"labels/train/a.txt": "0 0.5 0.5 0.2 0.2"}, None, "boxes alone"),
        ("yolo of CVAT", {"labels/train/a.txt": "0 4 6 14 6 14 14"}, None, "far outside"),
        ("yolo of CVAT", {"labels/train/a.txt": YOLO.replace("1 ", "2 ", 1)}, None, "class '2' has no name"),
        ("voc of CVAT", {"labelmap.txt": LABELMAP + "total"}, None, "a name and a colour"),
        ("coco of Roboflow", {"valid/_annotations.coco.json": "//"}, None, "not as COCO writes it"),
        ("roboflow", {}, "train", "no split 'train'; choose from valid"),
        ("cvat", {"images/a b.jpg": PHOTO[:10]}, None, "is 40x10, but it was labelled at 40x20"),
        ("cvat", {"images/a b.jpg": None}, None, "a b.jpg: No such file"),
        ("cvat", {"result.json": coco("a b.jpg")}, None, "may be coco or cvat"),
        ("cvat", {"annotations.xml": None}, None, "none of the layouts"),
    ],
)
def test_an_unclear_export_is_refused(tmp_path, name, changes, split, cause):
    write(tmp_path, {file: content for file, content in (EXPORTS[name] | changes).items() if content is not None})
    with pytest.raises(SenseError, match=cause):
        masks(tmp_path, split)


@pytest.mark.parametrize(
    ("folder", "stem", "boxed", "is_pascals"),
    [
        ("VOC2007", "000032", "tvmonitor", True),
        ("copy", "2007_000032", None, True),
        ("VOC2007", "000032", "helmet", False),
        ("VOC2012", "yard", None, False),
        ("mine", "000032", None, False),
    ],
)
def test_only_pascals_own_set_gets_its_names(tmp_path, folder, stem, boxed, is_pascals):
    files = {f"JPEGImages/{stem}.jpg": PHOTO, f"SegmentationClass/{stem}.png": IDS}
    boxes = {f"Annotations/{stem}.xml": f"<annotation><object>\n<name>{boxed}</name></object></annotation>"}
    root = write(tmp_path / folder, files | boxes if boxed else files)
    with contextlib.nullcontext() if is_pascals else pytest.raises(SenseError, match="list its classes"):
        assert np.array_equal(masks(root)["bicycle"], IDS == 2)
