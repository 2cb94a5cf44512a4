"""Which topics are a camera's, and which of them the settings read."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import PurePosixPath

from sense_ros.camera import finding
from sense_ros.camera.catalogue import IMAGES, INFO, Catalogue, without_transport
from sense_ros.camera.transforms import TF_TYPE
from sense_ros.errors import SenseError
from sense_ros.settings import Settings

NONE = "none"
PARTNERS = ("right", "disparity", "depth")
_TYPES = {
    **dict.fromkeys(("left", "right", "depth"), IMAGES),
    **dict.fromkeys(("left_info", "right_info", "depth_info"), (INFO,)),
    **dict.fromkeys(("tf", "tf_static"), (TF_TYPE,)),
    "disparity": ("stereo_msgs/msg/DisparityImage",),
    "query": ("std_msgs/msg/String",),
    "truth": IMAGES[:1],
}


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
    depth_info: str = ""
    tf: str = ""
    tf_static: str = ""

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
    *("left/image_rect", "right/image_rect", "depth", "disparity", "left/camera_info", "right/camera_info"),
    depth_info="depth/camera_info",
)


def choose_partners(offered: Collection[str], settings: Settings) -> list[str]:
    """What the left image waits for. A matcher that is named waits for its partner, offered or not."""
    if settings.matcher == "auto":
        return [role for role in PARTNERS if role in offered and (role, settings.model) != ("right", "devlmatch")][:1]
    if settings.matcher not in ("disparity", "depth", "none"):
        return ["right"]
    for_the_network = ["right"] if settings.right_scale and "right" in offered else []
    return for_the_network + ([] if settings.matcher == "none" else [settings.matcher])


def find_topics(catalogue: Catalogue, given: Topics, variants: Sequence[Settings]) -> Topics:
    """Fill in what `given` leaves empty, from a recording's topics. NONE keeps a role empty."""
    recorded = {role: _recorded(catalogue, role, name) for role, name in given.used.items() if name != NONE}
    topics = replace(given, **recorded)
    left = topics.left or _find_left(catalogue, topics, variants)
    queries = _named(catalogue, "query")
    query = topics.query or (_only(queries, "query") if queries else "")
    topics = with_companions(catalogue, replace(topics, left=left, query=query), variants)
    # /tf is long, and holds a camera's own links only with some depth cameras.
    trees = {role: _named(catalogue, role) for role in ("tf_static", *(["tf"] if topics.depth else []))}
    found = {role: finding.nearest(own, left)[0] for role, own in trees.items() if own}
    return Topics(**found, **{role: topic for role, topic in topics.used.items() if topic in catalogue.types})


def with_companions(catalogue: Catalogue, given: Topics, variants: Sequence[Settings]) -> Topics:
    """`given` and what belongs to its left image: the partners that the settings read, and their CameraInfo."""
    if sum(given.used[role] != NONE for role in given.partners) > 1:
        raise SenseError("give only one of --right, --depth and --disparity")
    left, found = given.left, {}
    matchers = {settings.matcher for settings in variants}
    if not given.partners or "auto" not in matchers:
        found = {role: _as_the_node_names(role, left, catalogue) for role in ("disparity", "depth")}
        found["right"] = finding.right_of(catalogue, left, finding.pictures(catalogue, but=given.truth))
        if not any(found.values()) and len(sure := finding.depths(catalogue, left, are_sure=True)) == 1:
            # Nobody asked for it, so it must not cost frames.
            found["depth"] = sure[0] if catalogue.keeps_pace(left, sure[0]) else ""
    for role in matchers & {"depth", "disparity"} - set(given.partners):
        candidates = finding.depths(catalogue, left) if role == "depth" else catalogue.of_type(*_TYPES[role])
        found[role] = found.get(role) or _only(finding.nearest(candidates, left), role)
    offered = {role: topic for role, topic in {**found, **given.used}.items() if topic != NONE}
    topics = Topics(**offered).read_by(*variants)
    # A disparity's baseline is the right CameraInfo's, if there is one.
    right = topics.right or (next(finding.other_sides(left), "") if topics.disparity else "")
    images = {"left_info": left, "right_info": right, "depth_info": topics.depth}
    infos = {role: getattr(given, role) or finding.info_of(catalogue, image) for role, image in images.items()}
    return replace(
        topics,
        **{role: "" if role != "left_info" and info == infos["left_info"] else info for role, info in infos.items()},
    )


def flag(role: str) -> str:
    return "--query-topic" if role == "query" else f"--{role.replace('_', '-')}"


def _named(catalogue: Catalogue, role: str) -> list[str]:
    return [topic for topic in catalogue.of_type(*_TYPES[role]) if topic.lower().rpartition("/")[2] == role]


def _as_the_node_names(role: str, left: str, catalogue: Catalogue) -> str:
    """The nearest `depth` or `disparity` above the left image."""
    known = catalogue.images() if role == "depth" else catalogue.of_type(*_TYPES[role])
    by_name = {without_transport(topic).lower(): topic for topic in known}
    names = (f"{str(folder).rstrip('/')}/{role}" for folder in PurePosixPath(left.lower()).parents)
    return next((by_name[name] for name in names if name in by_name), "")


def _find_left(catalogue: Catalogue, given: Topics, variants: Sequence[Settings]) -> str:
    with_depth = given.depth not in ("", NONE) or all(settings.matcher == "depth" for settings in variants)
    lefts = finding.lefts(catalogue, given.truth, any(settings.rectify for settings in variants), with_depth)
    lefts = [topic for topic in lefts if topic not in (given.right, given.depth)]
    if len(lefts) > 1:
        raise SenseError(f"several cameras fit; choose with --left from {_listed(lefts)}")
    if not lefts:
        raise SenseError(f"found no camera; choose with --left from {_listed(catalogue.of_type(*IMAGES))}")
    return lefts[0]


def _recorded(catalogue: Catalogue, role: str, topic: str) -> str:
    """An image's name also stands for its compressed topic, as in the node."""
    candidates, wanted = catalogue.of_type(*_TYPES[role]), topic.strip().lstrip("/")
    for spelt in (str, lambda name: without_transport(name).lower()):
        if fitting := [one for one in candidates if spelt(one).lstrip("/") == spelt(wanted)]:
            return next((one for one in fitting if one in catalogue.images()), fitting[0])
    raise SenseError(
        f"the bag has no {role.replace('_', ' ')} topic {topic!r}; the candidates are {_listed(candidates)}"
    )


def _only(candidates: list[str], role: str) -> str:
    if len(candidates) != 1:
        raise SenseError(f"cannot tell which is the {role} topic; choose with {flag(role)} from {_listed(candidates)}")
    return candidates[0]


def _listed(topics: list[str]) -> str:
    return ", ".join(map(repr, topics)) or "(there is none)"
