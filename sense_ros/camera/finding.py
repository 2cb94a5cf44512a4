"""A camera's topics among many. Encodings, frames and CameraInfo decide; names settle what those leave open."""

import re
from collections.abc import Callable, Iterator
from itertools import takewhile

from sense_ros.camera.catalogue import IMAGES, INFO, Catalogue, without_transport

# How drivers and converters name the two sides: most, RealSense and its SDK, EuRoC and Kalibr, KITTI, and
# the folder layout of data sets.
_SIDES = {
    "left": "right", "infra1": "infra2", "infrared_1": "infrared_2", "cam0": "cam1",
    "image_00": "image_01", "image_02": "image_03", "image_0": "image_1", "image_2": "image_3", "/images": "/right",
}  # fmt: skip
_DEPTH = re.compile(r"depth(?!_?(cam|sensor|ai))", re.IGNORECASE)
_DERIVED = re.compile(r"disparity|confidence|/(labels?|masks?|overlay)(/compressed)?$", re.IGNORECASE)
_INFRARED = re.compile(r"(?<![a-z])(ir|infra|infrared|thermal)(?![a-z])", re.IGNORECASE)
# What tells one camera's topics apart, and not one camera from another.
_VARIANTS = re.compile(r"rect(ified)?|raw|colou?r|rgb|gr[ae]y|mono|images?|compressed|preview|[\W_]")


def lefts(catalogue: Catalogue, but: str, rectify: bool, with_depth: bool) -> list[str]:
    """The best left image of each camera that fits, and any that are as good."""
    candidates, clues = pictures(catalogue, but), catalogue.clues
    rights = {left: right_of(catalogue, left, candidates) for left in candidates}
    candidates = [topic for topic in candidates if topic not in rights.values()]
    if with_depth:
        candidates = _preferred(candidates, lambda one: not clues(one).may_be_depth, _is_visible_light)
        if len(frames := {clues(depth).frame for depth in depths(catalogue)}) == 1:
            candidates = _preferred(candidates, lambda one: clues(one).frame in frames)
    else:
        candidates = _preferred(candidates, rights.get, lambda one: not clues(one).may_be_depth, _is_visible_light)

    def best_of_its_camera(topic: str) -> list[str]:
        return _preferred(
            [other for other in candidates if _same_camera(catalogue, topic, other)],
            lambda one: ("rect" in one.lower()) != rectify,
            lambda one: not clues(one).is_grey,
            lambda one: "color" in one.lower(),
            lambda one: "preview" not in one.lower(),
            lambda one: catalogue.types[one] == IMAGES[0],
            lambda one: catalogue.types[one] == IMAGES[1],
            lambda one: not any(other_sides(one)),
        )

    return [topic for topic in candidates if topic in best_of_its_camera(topic)]


def pictures(catalogue: Catalogue, but: str = "") -> list[str]:
    def is_depth(topic: str) -> bool:
        clues = catalogue.clues(topic)
        return topic.endswith("/compressedDepth") or (clues.may_be_depth and "fc" in clues.encoding)

    found = [topic for topic in catalogue.images() if topic != but and not _DERIVED.search(topic)]
    found = [topic for topic in found if not is_depth(topic)]
    # A colour picture under a depth's name is the depth, coloured in, unless there is no other.
    return [topic for topic in found if not _DEPTH.search(topic)] or [
        topic for topic in found if catalogue.clues(topic).encoding and not catalogue.clues(topic).may_be_depth
    ]


def depths(catalogue: Catalogue, left: str = "", *, are_sure: bool = False) -> list[str]:
    """The likeliest for that left image. mono16 may as well be a picture, so it is not sure without a depth's name."""
    clues, own = catalogue.clues, catalogue.clues(left)

    def is_sure(topic: str) -> bool:
        return bool(_DEPTH.search(topic)) or (clues(topic).encoding != "mono16" and _is_visible_light(topic))

    found = [
        topic
        for topic in catalogue.images()
        if topic != left and not _DERIVED.search(topic) and (is_sure(topic) or not are_sure)
        if clues(topic).may_be_depth or (clues(topic).encoding in ("", "png") and _DEPTH.search(topic))
    ]
    found = _preferred(found, is_sure)
    if not left:
        return found
    found = nearest(_preferred(found, lambda one: clues(one).frame == own.frame), left)
    return _preferred(
        found,
        lambda one: clues(one).size == own.size,
        lambda one: re.search("align|regist", one.lower()),
        lambda one: ("rect" in one.lower()) == ("rect" in left.lower()),
    )


def right_of(catalogue: Catalogue, left: str, candidates: list[str]) -> str:
    by_name = {without_transport(topic).lower(): topic for topic in candidates}
    for name in other_sides(without_transport(left)):
        if name in by_name:
            return by_name[name]
    fitting = [topic for topic in candidates if _is_calibrated_as_right(catalogue, left, topic)]
    ending = without_transport(left).rpartition("/")[2]
    fitting = _preferred(nearest(fitting, left), lambda one: without_transport(one).endswith(f"/{ending}"))
    return fitting[0] if len(fitting) == 1 else ""


def other_sides(left: str) -> Iterator[str]:
    """In lower case."""
    left = left.lower()
    for side, other in _SIDES.items():
        # The last mention counts: a rig on a robot's left flank has a left and a right camera too.
        start, _, end = left.rpartition(side)
        if side in left and other not in end:
            yield from (start + other + end, left.replace(side, other))


def info_of(catalogue: Catalogue, image: str) -> str:
    """By image_transport's convention, or else by frame and size. Where there is none, the conventional name."""
    infos, own = catalogue.of_type(INFO), catalogue.clues(image)
    named = _infos_by_name(image, infos)
    others = {info for other in catalogue.images() for info in _infos_by_name(other, infos)}
    framed = [info for info in infos if info in named or info not in others]
    framed = [info for info in framed if catalogue.clues(info).frame in (own.frame, "") and own.encoding]
    framed = _preferred(framed, named.__contains__, lambda info: catalogue.clues(info).size == own.size)
    framed = nearest(framed, image)
    if len(framed) == 1:
        return framed[0]
    return named[0] if named else image and re.sub(r"[^/]+$", "camera_info", without_transport(image))


def _infos_by_name(image: str, infos: list[str]) -> list[str]:
    image, by_name = without_transport(image).lower(), {info.lower(): info for info in infos}
    names = (re.sub(r"[^/]+$", "camera_info", image), f"{image}/camera_info", f"{image}_camera_info", f"{image}_info")
    return [by_name[name] for name in names if name in by_name]


def _is_calibrated_as_right(catalogue: Catalogue, left: str, right: str) -> bool:
    """One rectified rig: the same rows, and a Tx that puts it to the right."""
    one, other = (catalogue.clues(info_of(catalogue, image)).camera for image in (left, right))
    if not (one and other) or catalogue.clues(left).may_be_depth != catalogue.clues(right).may_be_depth:
        return False
    return one.size == other.size and one.rectified[1::2] == other.rectified[1::2] and other.position > one.position


def _same_camera(catalogue: Catalogue, one: str, other: str) -> bool:
    frames = {catalogue.clues(topic).frame for topic in (one, other)}
    names = {_VARIANTS.sub("", without_transport(topic).lower()) for topic in (one, other)}
    if len(names) == 1:
        return True
    # Two cameras on one driver's defaults have the same frame, so the folder must agree too. A ZED's rgb is its left.
    folders = {without_transport(topic).rpartition("/")[0] or topic for topic in (one, other)}
    are_akin = len(folders) == 1 or len({name.replace("left", "") for name in names}) == 1
    return are_akin and len(frames) == 1 and "" not in frames


def _is_visible_light(topic: str) -> bool:
    return not _INFRARED.search(topic)


def nearest(topics: list[str], to: str) -> list[str]:
    """Those that share the most folders with `to`."""
    shared = {topic: sum(takewhile(bool, map(str.__eq__, topic.split("/"), to.split("/")))) for topic in topics}
    return [topic for topic in topics if shared[topic] == max(shared.values())]


def _preferred(topics: list[str], *tests: Callable[[str], object]) -> list[str]:
    """Each test narrows the choice, unless it would leave nothing."""
    for test in tests:
        topics = list(filter(test, topics)) or topics
    return topics
