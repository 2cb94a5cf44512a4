"""Starts sense_node on a camera's topics, and optionally devlmatch_node, rviz and a bag.

Imports nothing of sense_ros, because launch runs in the system's Python and the node may run in a venv.
"""

import inspect
import re
import tempfile
from fnmatch import fnmatchcase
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
}
SHOWN = ("live/overlay", "live/points", "markers")
SWITCH = ["true", "false", "True", "False"]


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
            argument("shared_memory", "Use config/fastdds.xml.", "false", SWITCH),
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
    for side in (f"{prefix}left", f"{prefix}right"):
        if side in given:
            # Beside the image, by image_transport's convention.
            folder = given[side].removesuffix("/compressed").rpartition("/")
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
    ours = str(PurePosixPath("/", namespace, model))
    for_us = [values for section, values in sections(in_file) if fnmatchcase(ours, section.replace("/**", "*"))]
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
    profile = {f"{name}_DEFAULT_PROFILES_FILE": str(CONFIG / "fastdds.xml") for name in ("FASTRTPS", "FASTDDS")}
    shared = {"additional_env": profile if is_on["shared_memory"] else {}, "output": "screen"}

    def node(model, own):
        from_file = [without(own, in_file)] if in_file else []
        return Node(
            package="sense_ros",
            executable=f"{model}_node",
            name=model,
            namespace=namespace,
            remappings=remappings,
            parameters=[source for source in (*from_file, own | sim_time) if source],
            **shared,
        )

    if in_file and not for_us:
        # No error, as a parent launch file passes its own params_file down.
        get_logger("sense_ros").warning(f"params_file has no effect: it has no ros__parameters under {ours} or /**")
    actions = [node(model, parameters)]
    if is_on["devlmatch"] and model == "sense":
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
        yield from (
            [(path, inner or {})] if key == "ros__parameters" else sections(inner, f"{path}/{str(key).strip('/')}")
        )


def existing(name, path):
    # launch_ros would only warn of a missing file, and run on the defaults.
    path = Path(path).expanduser()
    if not path.exists():
        raise FileNotFoundError(f"{name}: {path} does not exist")
    return str(path)
