"""KITTI: the raw set's calib_cam_to_cam.txt, the other sets' calib.txt, or bare projection matrices."""

from dataclasses import replace

from sense_ros.camera.calibration_files.documents import Document, Rig, entries, merged
from sense_ros.camera.optics import Camera, image_size

_COLOUR, _GREY = (2, 3), (0, 1)


def read(documents: list[Document]) -> list[Rig]:
    document = merged(documents)
    if "numbers" in document:
        bare = [value for one in documents for value in entries(one, "numbers")]
        document = {f"p{n}": bare[12 * n : 12 * n + 12] for n in range(len(bare) // 12) if len(bare) in (12, 24, 48)}
    given = {n for n in range(4) if entries(document, f"prect0{n}", f"p{n}")}
    if given == {1, 2}:  # OpenCV's names for one pair
        return []
    pairs = [pair for pair in (_COLOUR, _GREY) if pair[0] in given]
    if not any(given.issuperset(pair) for pair in pairs):
        pairs = pairs[:1]
    return [tuple(_camera(document, n) for n in pair if n in given) for pair in pairs]


def _camera(document: Document, n: int) -> Camera:
    width, height = image_size(entries(document, f"srect0{n}")) or (0, 0)
    matrices = {"k": f"k0{n}", "d": f"d0{n}", "r": f"rrect0{n}"}
    camera = Camera.of(
        **{name: entries(document, key) for name, key in matrices.items()},
        p=entries(document, f"prect0{n}", f"p{n}"),
        width=width,
        height=height,
    )
    return replace(camera, raw_size=image_size(entries(document, f"s0{n}")), is_grey=n in _GREY)
