"""YOLO's polygons: a text file an image, with the names in data.yaml or in classes.txt."""

from pathlib import Path, PurePosixPath

from sense_ros.camera.image_files import is_image_file
from sense_ros.datasets.dataset import Dataset, SampleFiles
from sense_ros.datasets.exports import Classes, choose_subset
from sense_ros.datasets.listing import read_lines, read_stems
from sense_ros.datasets.shapes import VOID, Shape, box, outline
from sense_ros.errors import SenseError, naming
from sense_ros.files import read_yaml

_NO_SPLITS = ("names", "nc", "path", "download", "channels")


def has_yolo_labels(root: Path) -> bool:
    return any(any(root.glob(pattern)) for pattern in ("labels/*.txt", "labels/*/*.txt", "*/labels/*.txt"))


def open_yolo(root: Path, split: str | None) -> Dataset:
    names, subsets = _description(root)
    classes = Classes()
    ids = {number: classes.id_of(name) for number, name in names.items()}
    frames = []
    for image in (image for place in choose_subset(subsets, split, root) for image in _images(root, place)):
        parts = list(image.relative_to(root).with_suffix(".txt").parts)
        if "images" in parts:
            parts[len(parts) - 1 - parts[::-1].index("images")] = "labels"
        # An image without a file shows none of the classes.
        labels = next(filter(Path.is_file, [root.joinpath(*parts)]), None)
        frames.append(SampleFiles(image.stem, image, labels=labels, shapes=_shapes(labels, ids) if labels else ()))
    return classes.of_outlined(frames, root)


def _description(root: Path) -> tuple[dict[str, str], dict[str, list[str]]]:
    """The names by number, and where each subset's images are."""
    for path in sorted(root.glob("[!.]*.y*ml"), key=lambda path: path.stem != "data"):
        if isinstance(found := read_yaml(path, all_text=True), dict) and isinstance(found.get("names"), list | dict):
            if "kpt_shape" in found:
                raise SenseError(f"{path} describes key points, not outlines")
            names = found["names"].items() if isinstance(found["names"], dict) else enumerate(found["names"])
            subsets = {
                key: [str(one) for one in (places if isinstance(places, list) else [places])]
                for key, places in found.items()
                if key not in _NO_SPLITS and places and not isinstance(places, dict)
            }
            present = {key: own for key, own in subsets.items() if any(_under(root, place) for place in own)}
            return {str(number): str(name) for number, name in names}, present or {"": ["images"]}
    if not (root / "classes.txt").is_file():
        raise SenseError(f"{root} has neither a data.yaml with names nor a classes.txt")
    folders = {one.name: [f"images/{one.name}"] for one in root.glob("images/[!.]*") if one.is_dir()}
    names = enumerate(read_lines(root / "classes.txt"))
    return {str(number): name for number, name in names}, folders or {"": ["images"]}


def _under(root: Path, place: str) -> Path | None:
    """The longest end of the path that exists under the root: exports begin theirs with ../ or another machine's."""
    parts = [part for part in PurePosixPath(place.replace("\\", "/")).parts if part.strip("./")]
    least = 2 if len(parts) > 1 and parts[-1] == "images" else 1
    ends = (root.joinpath(*parts[start:]) for start in range(len(parts) - least + 1))
    return next(filter(Path.exists, ends), None) if parts else None


def _images(root: Path, place: str) -> list[Path]:
    if not (found := _under(root, place)):
        raise SenseError(f"{root} has no {place!r:.80}")
    if found.is_dir():
        return sorted(filter(is_image_file, found.rglob("*")))
    return [_under(root, line) or root / PurePosixPath(line).name for line in read_stems(found)]


def _shapes(path: Path, ids: dict[str, int]) -> list[Shape]:
    shapes = []
    for number, *values in map(str.split, read_lines(path)):
        with naming(path):
            if (number := number.removesuffix(".0")) not in ids:
                raise SenseError(f"the class {number!r:.20} has no name")
            if len(values) < 4 or len(values) % 2:
                raise SenseError("a line must be a class and pairs of coordinates")
            shapes.append(outline(ids[number], [values], unit=1))
            if len(values) == 4:
                x, y, width, height = map(float, values)
                shapes[-1] = outline(VOID, [box(x - width / 2, y - height / 2, width, height)], unit=1)
    return shapes
