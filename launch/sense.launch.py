"""Starts sense_node on a camera's topics, and optionally devlmatch_node, rviz and a bag.

Imports nothing of sense_ros, because launch runs in the system's Python and the node may run in a venv.
"""

import inspect
import os
import re
import shutil
import tempfile
from pathlib import Path, PurePosixPath

import yaml
from ament_index_python.packages import get_package_share_directory
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    IncludeLaunchDescription,
    OpaqueFunction,
    PopLaunchConfigurations,
    PushLaunchConfigurations,
)
from launch.logging import get_logger
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription

CONFIG = Path(get_package_share_directory("sense_ros")) / "config"
CAMERAS = yaml.safe_load((CONFIG / "cameras.yaml").read_text())
PARAMETERS = yaml.safe_load((CONFIG / "sense.yaml").read_text())["/**"]["ros__parameters"]
TOPICS = {
    "left": "left/image_rect",
    "right": "right/image_rect",
    "left_info": "left/camera_info",
    "right_info": "right/camera_info",
    "disparity": "disparity",
    "depth": "depth",
    "depth_info": "depth/camera_info",
}
SHOWN = ("live/overlay", "live/points", "markers")
SWITCH = ["true", "false", "True", "False"]
PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
PROFILES_IN_FOLDER = ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml")


def generate_launch_description():
    return LaunchDescription(
        [
            PushLaunchConfigurations(),
            argument("camera", "A driver's topic names.", choices=["", *CAMERAS]),
            *(argument(name, f"The topic in place of {topic}.") for name, topic in TOPICS.items()),
            argument("namespace", "The node's namespace."),
            argument("params_file", "A parameter file; the arguments below override it."),
            argument("use_sim_time", "Follow /clock.", "false", SWITCH),
            argument("bag", "A bag to play in a loop, on sim time."),
            argument("devlmatch", "Run devlmatch_node beside it.", "false", SWITCH),
            argument("rviz", "Open rviz on the outputs.", "false", SWITCH),
            argument("fixed_frame", "rviz's fixed frame; by default the camera's, or base_link."),
            argument("shared_memory", "Use config/fastdds.xml, unless DDS is set up otherwise.", "true", SWITCH),
            *(argument(name, f"The node's parameter; by default {value!r}.") for name, value in PARAMETERS.items()),
            OpaqueFunction(function=processes),
        ]
    )


def argument(name, description, default="", choices=None):
    return DeclareLaunchArgument(name, default_value=default, description=description, choices=choices)


def given_arguments(context):
    """What launch holds, less what an earlier include of this file was passed: launch leaves that set for the next."""
    given = {name: value for name, value in context.launch_configurations.items() if value}
    PopLaunchConfigurations().execute(context)  # our defaults are not the parent's

    def text(value):
        return perform_substitutions(context, normalize_to_list_of_substitutions(value))

    # Only the call stack tells an include's arguments from those that a parent has set for all its children.
    entities = [call.frame.f_locals.get("entity") for call in reversed(inspect.stack(0))]
    includes = [entity for entity in entities if isinstance(entity, IncludeLaunchDescription)]
    passed = {text(name): (include, value) for include in includes for name, value in include.launch_arguments}
    earlier = context.get_locals_as_dict().get("sense_ros_passed", {})
    known = {name: (passed[name][0], includes, given.get(name)) for name in passed}
    for name, (include, parents, value) in earlier.items():
        is_passed_anew = name in passed and passed[name][0] not in parents
        if include not in includes and not is_passed_anew and given.get(name) == value and name != "use_sim_time":
            known[name], given[name] = earlier[name], text(passed[name][1]) if name in passed else ""
    context.extend_globals({"sense_ros_passed": earlier | known})
    return {name: value for name, value in given.items() if value}


def with_topics(given, camera):
    """`given` with what the camera's preset and its image topics imply."""
    prefix = camera and f"{camera}."
    if (preset := given.get(f"{prefix}camera")) and preset not in CAMERAS:
        raise ValueError(f"{prefix}camera is {preset!r}; the presets are {', '.join(CAMERAS)}")
    given = {**{prefix + name: value for name, value in CAMERAS.get(preset, {}).items()}, **given}
    for side in (f"{prefix}left", f"{prefix}right", f"{prefix}depth"):
        if side in given:
            # Beside the image, by image_transport's convention.
            folder = re.sub("/(compressed|compressedDepth|ffmpeg)$", "", given[side]).rpartition("/")
            given.setdefault(f"{side}_info", f"{folder[0]}{folder[1]}camera_info")
    return given


def camera_names(listed, given):
    """One empty name, if there are none."""
    cameras = re.findall(r"[^\s,\[\]'\"/]+", str(listed)) or [""]
    for argument in given:
        camera, _, name = argument.rpartition(".")
        if camera not in cameras and (name in ("camera", *TOPICS) or (camera and name in PARAMETERS)):
            advice = f"write {cameras[0]}.{name}, with a name from cameras" if any(cameras) else "set cameras too"
            raise ValueError(f"{argument} is for no camera of this node: {advice}")
    return cameras


def processes(context):
    given = given_arguments(context)
    switches = ("use_sim_time", "devlmatch", "rviz", "shared_memory")
    is_on = {name: given.get(name, "").lower() == "true" for name in switches}
    files = {name: existing(name, given[name]) for name in ("params_file", "bag") if name in given}
    in_file = None
    if "params_file" in files:
        with Path(files["params_file"]).open("rb") as file:
            in_file = yaml.safe_load(file)
    # Never left open, or the arguments would go under /** and on Humble lose to a file that names the node.
    namespace = given.get("namespace") or given.get("ros_namespace", "/")
    model = "devlmatch" if given.get("model", "").strip().lower() == "devlmatch" else "sense"
    models = [model, *(["devlmatch"] if is_on["devlmatch"] and model == "sense" else [])]
    addressed = addressed_sections(in_file, namespace, models)
    for_us = addressed[model]
    cameras = camera_names(next((one["cameras"] for one in (given, *for_us[::-1]) if one.get("cameras")), ""), given)
    remappings = []
    for camera in cameras:
        given = with_topics(given, camera)
        topics = {f"{camera}.{name}".lstrip("."): PurePosixPath(camera, topic) for name, topic in TOPICS.items()}
        remappings += [(str(topic), given[name]) for name, topic in topics.items() if name in given]

    # As text, which the node converts, so that launch does not read a JSON query as YAML.
    parameters = {
        name: ParameterValue(value, value_type=str)
        for name, value in given.items()
        if name in PARAMETERS or (name.partition(".")[0] in cameras and name.partition(".")[2] in PARAMETERS)
    }
    sim_time = {"use_sim_time": True} if is_on["use_sim_time"] or "bag" in files else {}
    senders = len(models) + is_on["rviz"] + ("bag" in files)
    shared = {"additional_env": dds_environment(senders) if is_on["shared_memory"] else {}, "output": "screen"}

    def node(model, own):
        is_the_others = any(addressed.values()) and not addressed[model]
        from_file = [without(own, in_file)] if in_file and not is_the_others else []
        return Node(
            package="sense_ros",
            executable=f"{model}_node",
            name=model,
            namespace=namespace,
            remappings=remappings,
            parameters=[source for source in (*from_file, own | sim_time) if source],
            **shared,
        )

    actions = [node(model, parameters)]
    if len(models) > 1:
        for_both = {name: value for name, value in parameters.items() if name != "weights"}
        actions.append(node("devlmatch", for_both | {"model": "devlmatch"}))
    if is_on["rviz"]:
        frame = given.get("fixed_frame") or given.get(f"{cameras[0]}.fixed_frame", "base_link")
        arguments = ["-d", str(CONFIG / "sense.rviz"), "-f", frame]
        clock = [{"use_sim_time": bool(sim_time)}]
        actions.append(
            Node(
                package="rviz2",
                executable="rviz2",
                namespace=namespace,
                arguments=arguments,
                parameters=clock,
                remappings=[(f"sense/{name}", str(PurePosixPath(model, cameras[0], name))) for name in SHOWN],
                **shared,
            )
        )
    if "bag" in files:
        # In a loop, because a short bag would be over before the model has loaded.
        actions.append(ExecuteProcess(cmd=["ros2", "bag", "play", files["bag"], "--loop", "--clock"], **shared))
    return actions


def dds_environment(processes):
    """Gives Fast DDS our profile, unless the user has set it up: their profile may be what closes the machine."""
    if "fastrtps" not in (os.environ.get("RMW_IMPLEMENTATION") or "fastrtps"):
        return {}
    path, log = CONFIG / "fastdds.xml", get_logger("sense_ros")
    own = [name for name in (*PROFILE_VARIABLES, "FASTDDS_BUILTIN_TRANSPORTS") if os.environ.get(name)]
    if os.environ.get("SKIP_DEFAULT_XML_FILE") != "1":
        own += [name for name in PROFILES_IN_FOLDER if Path(name).exists()]
    if own:
        log.info(f"{own[0]} sets up Fast DDS, so the launch file adds no profile")
        return {}
    profile = path.read_text()
    wanted = re.search(r"<segment_size>(\d+)", profile)[1]
    # Fast DDS drops a segment that does not fit, as in Docker's 64 MB. Other processes need some room too.
    room = shutil.disk_usage("/dev/shm").free * 2 // 3 // processes if Path("/dev/shm").is_dir() else 0
    if room < int(wanted):
        log.warning(f"/dev/shm has room for messages of {room / 1e6:.0f} MB only; larger ones may be lost")
        if room < 1e6:
            return {}
        with tempfile.NamedTemporaryFile("w", prefix="fastdds_", suffix=".xml", delete=False) as copy:
            copy.write(profile.replace(wanted, str(room)))
        path = copy.name
    return dict.fromkeys(PROFILE_VARIABLES, str(path))


def addressed_sections(content, namespace, models):
    """What a parameter file has for each node. The rule is that of sense_ros/nodes/parameter_files.py."""
    names, found = {model: str(PurePosixPath("/", namespace, model)) for model in models}, list(sections(content))
    addressed = {model: [values for key, values in found if matches(key, name)] for model, name in names.items()}
    if content and not any(addressed.values()):
        ours = names[models[0]]
        for key in (key for key, values in found if looks_like_ours(key, values)):
            raise ValueError(
                f"params_file has its parameters under {key}, but the node is {ours}: change that key to {ours} or /**"
            )
        # No error, as a parent launch file passes its own params_file down.
        get_logger("sense_ros").warning(f"params_file has no effect: it has no ros__parameters under {ours} or /**")
    return addressed


def matches(section, node_name):
    return re.fullmatch(re.escape(section).replace(r"/\*\*", r"(/\w+)*").replace(r"/\*", r"/\w+"), node_name)


def looks_like_ours(section, values):
    of_a_camera = (
        str(key).endswith(".queries") or (isinstance(own, dict) and "queries" in own) for key, own in values.items()
    )
    return (
        section.endswith(("/sense", "/devlmatch")) or "queries" in values or ("cameras" in values and any(of_a_camera))
    )


def without(names, content):
    """A parameter file less `names`, since rcl keeps an earlier value if the later one has another type."""

    def kept(level, path=None):
        if not isinstance(level, dict):
            return level
        # A key without a value keeps its default. Written out, it would become the word "null".
        given = {key: inner for key, inner in level.items() if inner is not None}
        if path is None:
            return {key: kept(inner, "" if key == "ros__parameters" else None) for key, inner in given.items()}
        wanted = {key: inner for key, inner in given.items() if f"{path}{key}" not in names or isinstance(inner, dict)}
        return {key: kept(inner, f"{path}{key}.") for key, inner in wanted.items()}

    with tempfile.NamedTemporaryFile("w", prefix="launch_params_", delete=False, encoding="utf-8") as copy:
        yaml.safe_dump(kept(content), copy, allow_unicode=True)
    return copy.name


def sections(level, path=""):
    """Each node name of a parameter file, with its parameters."""
    for key, inner in level.items() if isinstance(level, dict) else ():
        if key == "ros__parameters":
            yield path, inner if isinstance(inner, dict) else {}
        else:
            yield from sections(inner, f"{path}/{str(key).strip('/')}")


def existing(name, path):
    # launch_ros would only warn of a missing file, and run on the defaults.
    path = Path(path).expanduser()
    if not path.exists():
        raise FileNotFoundError(f"{name}: {path} does not exist")
    return str(path)
