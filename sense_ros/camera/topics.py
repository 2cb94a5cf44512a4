"""Which topics are a camera's, and which of them the settings read."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import PurePosixPath

from sense_ros.errors import SenseError
from sense_ros.settings import Settings

NONE = "none"
PARTNERS = ("right", "disparity", "depth")
_IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_TYPES = {
    "left": _IMAGES,
    "right": _IMAGES,
    "depth": _IMAGES,
    "disparity": ("stereo_msgs/msg/DisparityImage",),
    "left_info": ("sensor_msgs/msg/CameraInfo",),
    "right_info": ("sensor_msgs/msg/CameraInfo",),
    "query": ("std_msgs/msg/String",),
    "truth": ("sensor_msgs/msg/Image",),
}
# How drivers and converters name the two sides: most, RealSense, EuRoC and Kalibr, KITTI.
_SIDES = {
    "left": "right", "Left": "Right", "infra1": "infra2", "cam0": "cam1", "image_00": "image_01", "image_02": "image_03"
}  # fmt: skip
_NOT_A_PICTURE = re.compile(r"depth|disparity|confidence|/(label|mask|overlay)(/compressed)?$", re.IGNORECASE)


@dataclass(frozen=True)
class Topics:
    """Empty for a topic that is not used."""

    left: str = ""
    right: str = ""
    depth: str = ""
    disparity: str = ""
    left_info: str = ""
    right_info: str = ""
    query: str = ""
    truth: str = ""

    @property
    def used(self) -> dict[str, str]:
        return {role: topic for role, topic in asdict(self).items() if topic}

    @property
    def partners(self) -> list[str]:
        return [role for role in PARTNERS if role in self.used]

    def read_by(self, *variants: Settings) -> "Topics":
        """Without the partners that none of these settings reads."""
        chosen = {role for settings in variants for role in choose_partners(self.partners, settings)}
        return replace(self, **{role: "" for role in PARTNERS if role not in chosen})


NODE_TOPICS = Topics(
    "left/image_rect", "right/image_rect", "depth", "disparity", "left/camera_info", "right/camera_info"
)


def choose_partners(offered: Collection[str], settings: Settings) -> list[str]:
    """What the left image waits for. A matcher that is named waits for its partner, offered or not."""
    if settings.matcher == "auto":
        return [role for role in PARTNERS if role in offered and (role, settings.model) != ("right", "devlmatch")][:1]
    if settings.matcher not in ("disparity", "depth", "none"):
        return ["right"]
    for_the_network = ["right"] if settings.right_scale and "right" in offered else []
    return for_the_network + ([] if settings.matcher == "none" else [settings.matcher])


def find_topics(types: Mapping[str, str], given: Topics, variants: Sequence[Settings]) -> Topics:
    """Fill in what `given` leaves empty, from a bag's types by topic. NONE keeps a role empty."""
    topics = replace(given, **{role: _recorded(types, role, name) for role, name in given.used.items() if name != NONE})
    left = topics.left or _find_left(types, _pictures(types, topics), any(one.rectify for one in variants))
    queries = [topic for topic in _of_role(types, "query") if topic.rpartition("/")[2] == "query"]
    query = topics.query or (_only(queries, "query") if queries else "")
    topics = with_companions(types, replace(topics, left=left, query=query), variants)
    return Topics(**{role: topic for role, topic in topics.used.items() if topic in types})


def with_companions(types: Mapping[str, str], given: Topics, variants: Sequence[Settings]) -> Topics:
    """`given` and what belongs to its left image: the partners that the settings read, and their CameraInfo."""
    if sum(given.used[role] != NONE for role in given.partners) > 1:
        raise SenseError("give only one of --right, --depth and --disparity")
    left, found = given.left if given.left in types else f"{given.left}/compressed", {}
    matchers = {settings.matcher for settings in variants}
    if not given.partners or "auto" not in matchers:
        found = {role: _as_the_node_names(role, left, types) for role in ("disparity", "depth")}
        found["right"] = _right_of(left, _pictures(types, given))
    for role in matchers & {"depth", "disparity"} - set(given.partners):
        candidates = [topic for topic in _of_role(types, role) if role == "disparity" or "depth" in topic]
        found[role] = found.get(role) or _only(candidates, role)
    offered = {role: topic for role, topic in {**found, **given.used}.items() if topic != NONE}
    topics = Topics(**offered).read_by(*variants)
    # A disparity's baseline is the right CameraInfo's, if there is one.
    right = topics.right or (next(_other_sides(left), "") if topics.disparity else "")
    sides = {"left_info": given.left, "right_info": right}
    return replace(topics, **{role: getattr(given, role) or _info_of(image, types) for role, image in sides.items()})


def flag(role: str) -> str:
    return "--query-topic" if role == "query" else f"--{role.replace('_', '-')}"


def _pictures(types: Mapping[str, str], given: Topics) -> list[str]:
    return [topic for topic in _of_role(types, "left") if not _NOT_A_PICTURE.search(topic) and topic != given.truth]


def _as_the_node_names(role: str, left: str, types: Mapping[str, str]) -> str:
    """The nearest `depth` or `disparity` above the left image. One under another name may not be aligned with it."""
    folders = (str(folder).rstrip("/") for folder in PurePosixPath(left).parents)
    names = (f"{folder}/{role}{transport}" for folder in folders for transport in ("", "/compressedDepth"))
    return next((name for name in names if name in _of_role(types, role)), "")


def _find_left(types: Mapping[str, str], pictures: list[str], rectify: bool) -> str:
    lefts = [topic for topic in pictures if _right_of(topic, pictures)]
    if not lefts and len(pictures) != 1:
        raise SenseError(
            f"found no stereo pair; choose with --left and --right from {_listed(_of_role(types, 'left'))}"
        )
    for is_better in (
        lambda topic: ("rect" in topic) != rectify,
        lambda topic: "color" in topic,
        lambda topic: types[topic] == _IMAGES[0],
    ):
        lefts = list(filter(is_better, lefts)) or lefts
    return _only(lefts or pictures, "left")


def _other_sides(left: str) -> Iterator[str]:
    for side, other in _SIDES.items():
        # The last mention counts: a rig on a robot's left flank has a left and a right camera too.
        start, _, end = left.rpartition(side)
        if side in left and other not in end:
            yield from (start + other + end, left.replace(side, other))


def _right_of(left: str, pictures: list[str]) -> str:
    return next((right for right in _other_sides(left) if right in pictures), "")


def _info_of(image: str, types: Mapping[str, str]) -> str:
    """Beside the image, by image_transport's convention, unless there is one only under it."""
    image = image.removesuffix("/compressed")
    beside, under = re.sub(r"[^/]+$", "camera_info", image), f"{image}/camera_info"
    return under if image and under in types and beside not in types else beside


def _recorded(types: Mapping[str, str], role: str, topic: str) -> str:
    candidates = _of_role(types, role)
    for candidate in candidates:
        if candidate.lstrip("/") == topic.strip().lstrip("/"):
            return candidate
    raise SenseError(
        f"the bag has no {role.replace('_', ' ')} topic {topic!r}; the candidates are {_listed(candidates)}"
    )


def _only(candidates: list[str], role: str) -> str:
    if len(candidates) != 1:
        raise SenseError(f"cannot tell which is the {role} topic; choose with {flag(role)} from {_listed(candidates)}")
    return candidates[0]


def _of_role(types: Mapping[str, str], role: str) -> list[str]:
    return sorted(topic for topic, kind in types.items() if kind in _TYPES[role])


def _listed(topics: list[str]) -> str:
    return ", ".join(map(repr, topics)) or "(there is none)"
