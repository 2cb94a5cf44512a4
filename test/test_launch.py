"""The package as colcon installs it, and its launch file."""

import os
import re
import runpy
import signal
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
import yaml

pytest.importorskip("rclpy")

from namespaces import in_namespaces
from rcl_interfaces.srv import GetParameters
from ros_harness import LIGHT, RunningNode, Wire, new_namespace, next_stamp

from sense_ros.camera.calibration import Calibration
from sense_ros.camera.sample import CALIBRATION, sample_pair
from sense_ros.nodes.client import camera_infos, image_message

ROOT = Path(__file__).parents[1]
CAMERAS = yaml.safe_load((ROOT / "config" / "cameras.yaml").read_text())
# What `ros2 launch` does, without ros2cli.
LAUNCH = """
import sys, launch
source = launch.launch_description_sources.AnyLaunchDescriptionSource(sys.argv[1])
arguments = [argument.split(":=", 1) for argument in sys.argv[2:]]
service = launch.LaunchService(noninteractive=True)
service.include_launch_description(
    launch.LaunchDescription([launch.actions.IncludeLaunchDescription(source, launch_arguments=arguments)])
)
sys.exit(service.run())
"""
# As Nav2's layer subscribes.
READER = """
import sys, rclpy, rclpy.qos, sensor_msgs.msg
rclpy.init()
node, sizes = rclpy.create_node("layer"), []
qos = rclpy.qos.qos_profile_sensor_data
node.create_subscription(sensor_msgs.msg.PointCloud2, sys.argv[1], lambda raw: sizes.append(len(raw)), qos, raw=True)
while len(sizes) < 3:
    rclpy.spin_once(node)
assert min(sizes) > 2208 * 1242 * 20
"""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    pytest.importorskip("colcon_ros")
    workspace = tmp_path_factory.mktemp("workspace")
    subprocess.run([sys.executable, "-m", "colcon", "build", "--paths", ROOT], cwd=workspace, check=True)
    return workspace / "install" / "sense_ros"


@pytest.fixture
def launch_file(request, monkeypatch, tmp_path):
    pytest.importorskip("launch_ros")
    prefix = request.getfixturevalue("prefix")
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(prefix), prepend=os.pathsep)
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path))
    return prefix / "share" / "sense_ros" / "launch" / "sense.launch.py"


def actions_of(launch_file, **arguments):
    from launch import LaunchContext

    context = LaunchContext()
    context.launch_configurations.update(arguments)
    *declarations, processes = runpy.run_path(launch_file)["generate_launch_description"]().entities
    for declaration in declarations:
        declaration.execute(context)
    return context, processes.execute(context)


def words_of(context, action):
    from launch.utilities import perform_substitutions

    return [perform_substitutions(context, word) for word in action.cmd[1:6]]


def parameters_of(context, node):
    node._perform_substitutions(context)
    ((path, _),) = node._Node__expanded_parameter_arguments
    (written,) = yaml.full_load(Path(path).read_text()).values()
    return written["ros__parameters"]


def test_colcon_installs_the_executables_and_the_launch_and_config_files(prefix):
    for path in (*ROOT.glob("launch/*.py"), *ROOT.glob("config/*.*")):
        assert (prefix / "share" / "sense_ros" / path.relative_to(ROOT)).is_file()
    assert all(
        os.access(prefix / "lib" / "sense_ros" / name, os.X_OK) for name in ("sense", "sense_node", "devlmatch_node")
    )
    assert list(prefix.rglob("sense_ros/data/background.txt"))


def test_launch_runs_the_node_on_a_cameras_topics_with_a_file_and_arguments(launch_file, tmp_path):
    namespace, (left, right) = new_namespace(), sample_pair()
    in_file = {**LIGHT, "resolution": 96, "threshold": 0.9, "max_query_rate": 7}
    (tmp_path / "my parameters.yaml").write_text(yaml.dump({f"{namespace}/sense": {"ros__parameters": in_file}}))
    arguments = {
        "camera": "zed",
        "namespace": namespace,
        "params_file": tmp_path / "my parameters.yaml",
        "queries": '{"vélo": ["motorcycle", "a moped, parked"]}',
        "threshold": 0,
        "use_sim_time": "true",
        "shared_memory": "true",
    }
    command = [sys.executable, "-c", LAUNCH, launch_file, *(f"{name}:={value}" for name, value in arguments.items())]
    log = tmp_path / "log"
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file, cwd=tmp_path) as process:
        try:
            with Wire(RunningNode(namespace, process, {}, log)) as wire:

                def send(stamp):
                    for side, view, info in zip(
                        ("left", "right"), (left, right), camera_infos(CALIBRATION), strict=True
                    ):
                        wire.send(f"/zed/zed_node/{side}/color/rect/camera_info", info)
                        wire.send(f"/zed/zed_node/{side}/color/rect/image", image_message(view, stamp))

                assert wire.answer(send, "label", "points") and wire.names() == ["vélo"]
                names = ["threshold", "max_query_rate", "use_sim_time"]
                threshold, rate, sim_time = wire.call(GetParameters, "get_parameters", names=names).values
                assert (threshold.double_value, rate.integer_value, sim_time.bool_value) == (0, 7, True)
        finally:
            process.send_signal(signal.SIGINT)
    assert "process has finished cleanly" in log.read_text()


def test_a_bag_plays_on_sim_time_and_rviz_opens_our_config(launch_file, tmp_path):
    context, (node, rviz, bag) = actions_of(launch_file, bag=str(tmp_path), rviz="true", camera="realsense")
    assert words_of(context, bag) == ["bag", "play", str(tmp_path), "--loop", "--clock"]
    _, config, _, frame, _ = words_of(context, rviz)
    displays = yaml.safe_load(Path(config).read_text())["Visualization Manager"]["Displays"]
    assert [one["Topic"]["Value"] for one in displays[1:]] == [
        "sense/live/overlay",
        "sense/live/points",
        "sense/markers",
    ]
    assert frame == "camera_link"
    assert parameters_of(context, node) == {"use_sim_time": True, "matcher": "depth"}


@pytest.mark.parametrize("camera", CAMERAS)
def test_a_camera_preset_remaps_its_topics_and_an_argument_overrides_it(launch_file, camera):
    context, (node,) = actions_of(launch_file, camera=camera, right="/mine/image/compressed")
    node._perform_substitutions(context)
    rules = dict(node.expanded_remapping_rules)
    assert rules["left/image_rect"] == CAMERAS[camera]["left"]
    assert rules["left/camera_info"] == str(Path(CAMERAS[camera]["left"]).with_name("camera_info"))
    assert rules["right/camera_info"] == "/mine/camera_info"


def test_one_argument_runs_devlmatch_beside_sense_and_its_own_file_runs_it_alone(launch_file):
    context, both = actions_of(launch_file, devlmatch="true", weights="mine.safetensors", threshold="0.3")
    assert [node.node_executable for node in both] == ["sense_node", "devlmatch_node"]
    assert parameters_of(context, both[1]) == {"model": "devlmatch", "threshold": "0.3"}

    command = [sys.executable, "-c", LAUNCH, launch_file.with_name("devlmatch.launch.py"), "threshold:=3"]
    log = subprocess.run(command, capture_output=True, text=True, timeout=120, cwd=launch_file.parent.parent).stdout
    assert "[devlmatch]: threshold" in log and "sense_node" not in log


def test_a_parameter_without_a_value_keeps_its_default(launch_file, tmp_path):
    (path := tmp_path / "p.yaml").write_text(
        "\ufeff/**:\r\n  ros__parameters:\r\n    queries:\r\n    threshold: 0.3\r\n"
    )
    context, (node,) = actions_of(launch_file, params_file=str(path))
    assert parameters_of(context, node) == {"threshold": 0.3}


@pytest.mark.parametrize(
    ("section", "values", "outcome"),
    [
        *((section, {"threshold": 0.3}, "applies") for section in ("/**", "/**/sense", "front/sense", "/*/sense")),
        *((section, {"threshold": 0.3}, "refused") for section in ("sense", "/rear/sense", "/*/*/sense", "devlmatch")),
        ("segmenter", {"queries": "road"}, "refused"),
        ("segmenter", {"cameras": "a", "a": {"queries": "road"}}, "refused"),
        ("controller_server", {"threshold": 0.3}, "ignored"),
    ],
)
def test_launch_and_node_refuse_our_file_under_another_name_and_no_other(
    launch_file, tmp_path, monkeypatch, section, values, outcome
):
    from launch.logging import get_logger

    from sense_ros.nodes.parameter_files import refuse_misaddressed_files

    warnings = []
    monkeypatch.setattr(get_logger("sense_ros"), "warning", warnings.append)
    (path := tmp_path / "p.yaml").write_text(yaml.dump({section: {"ros__parameters": values}}))
    for check in (
        lambda: actions_of(launch_file, params_file=str(path), namespace="front"),
        lambda: refuse_misaddressed_files(["--ros-args", "--params-file", str(path)], "/front/sense"),
    ):
        with pytest.raises(ValueError, match="key to /front/sense") if outcome == "refused" else nullcontext():
            check()
    assert ["/front/sense" in warning for warning in warnings] == ([True] if outcome == "ignored" else [])


@pytest.mark.parametrize("name", ["sense", "devlmatch"])
def test_a_file_for_one_of_two_nodes_goes_to_that_one(launch_file, tmp_path, name):
    (path := tmp_path / "p.yaml").write_text(yaml.dump({name: {"ros__parameters": {"queries": "road"}}}))
    context, both = actions_of(launch_file, params_file=str(path), devlmatch="true")
    for node in both:
        node._perform_substitutions(context)
        files = [Path(path).read_text() for path, _ in node._Node__expanded_parameter_arguments or ()]
        assert any("road" in text for text in files) == (node.node_executable == f"{name}_node")


@pytest.mark.parametrize(
    ("variables", "arguments", "has_profile"),
    [
        ({}, {}, True),
        ({"RMW_IMPLEMENTATION": "rmw_fastrtps_cpp", "ROS_LOCALHOST_ONLY": "1"}, {"shared_memory": "true"}, True),
        ({}, {"shared_memory": "false"}, False),
        ({"RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp"}, {}, False),
        ({"FASTRTPS_DEFAULT_PROFILES_FILE": "mine.xml"}, {"shared_memory": "true"}, False),
        ({"FASTDDS_DEFAULT_PROFILES_FILE": "mine.xml"}, {}, False),
        ({"FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"}, {}, False),
    ],
)
def test_the_profile_is_the_default_unless_dds_is_set_up(
    launch_file, tmp_path, monkeypatch, variables, arguments, has_profile
):
    monkeypatch.delenv("FASTRTPS_DEFAULT_PROFILES_FILE")
    monkeypatch.chdir(tmp_path)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert bool(actions_of(launch_file, **arguments)[1][0].additional_env) == has_profile
    (tmp_path / "DEFAULT_FASTRTPS_PROFILES.xml").touch()
    assert not actions_of(launch_file, **arguments)[1][0].additional_env


def test_the_segment_shrinks_to_fit_dockers_shared_memory(launch_file, monkeypatch):
    monkeypatch.delenv("FASTRTPS_DEFAULT_PROFILES_FILE")
    code = "import runpy, sys; print(open([*runpy.run_path(sys.argv[1])['dds_environment'](2).values()][0]).read())"
    command = in_namespaces('mount -t tmpfs -o size=64m none /dev/shm && "$@"', sys.executable, "-c", code, launch_file)
    said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "/dev/shm has room" in said and 20e6 < int(re.search(r"<segment_size>(\d+)", said)[1]) < 30e6


def test_by_default_a_2k_cloud_reaches_a_best_effort_reader_on_the_default_transport(
    launch_file, tmp_path, monkeypatch
):
    monkeypatch.delenv("FASTRTPS_DEFAULT_PROFILES_FILE")
    namespace, (left, _), log = new_namespace(), sample_pair((2208, 1242)), tmp_path / "log"
    arguments = {**LIGHT, "namespace": namespace, "queries": "floor", "resolution": 64, "matcher": "depth"}
    command = [sys.executable, "-c", LAUNCH, launch_file, *(f"{name}:={value}" for name, value in arguments.items())]
    # Fast DDS reads its profile once in a process, so the reader needs one of its own.
    reading = [sys.executable, "-c", READER, f"{namespace}/sense/points"]
    with (
        log.open("w") as file,
        subprocess.Popen(command, stdout=file, stderr=file, cwd=tmp_path) as process,
        subprocess.Popen(reading) as reader,
    ):
        monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", str(ROOT / "config" / "fastdds.xml"))
        try:
            with Wire(RunningNode(namespace, process, {}, log)) as wire:

                def send():
                    stamp = next_stamp()
                    wire.send_calibration(Calibration(1000, 1104, 621, size=(2208, 1242)))
                    wire.send("left/image_rect", image_message(left, stamp))
                    wire.send("depth", image_message(np.full(left.shape[:2], 2000, np.uint16), stamp, "16UC1"))

                wire.wait_for(lambda: reader.poll() == 0, "three clouds", repeat=send, period=2)
        finally:
            reader.kill()
            process.send_signal(signal.SIGINT)


def test_a_missing_file_stops_the_launch(launch_file):
    with pytest.raises(FileNotFoundError, match="params_file"):
        actions_of(launch_file, params_file="/no/such.yaml")


def test_each_camera_gets_its_own_topics_and_parameters_and_rviz_shows_the_first(launch_file, tmp_path):
    in_file = {"cameras": ["front", "rear"], "queries": "lost", "rear": {"queries": "kept", "threshold": 0.1}}
    (path := tmp_path / "p.yaml").write_text(yaml.dump({"/**": {"ros__parameters": in_file}}))
    own = {"front.camera": "realsense", "rear.left": "/back/image", "rear.threshold": "0.7"}
    context, (node, rviz) = actions_of(launch_file, params_file=str(path), queries="road", rviz="true", **own)
    for action in (node, rviz):
        action._perform_substitutions(context)
    rules = dict(node.expanded_remapping_rules)
    assert (rules["front/depth"], rules["rear/left/camera_info"]) == (
        CAMERAS["realsense"]["depth"],
        "/back/camera_info",
    )
    from_file, from_arguments = (
        next(iter(yaml.full_load(Path(path).read_text()).values()))["ros__parameters"]
        for path, _ in node._Node__expanded_parameter_arguments
    )
    assert from_file == {"cameras": ["front", "rear"], "rear": {"queries": "kept"}}
    assert from_arguments == {"queries": "road", "front.matcher": "depth", "rear.threshold": "0.7"}
    assert dict(rviz.expanded_remapping_rules)["sense/live/overlay"] == "sense/front/live/overlay"


@pytest.mark.parametrize(
    "arguments",
    [{"cameras": "[front, rear]", "left": "/a"}, {"cameras": "front", "fron.queries": "a"}, {"a.left": "b"}],
)
def test_an_argument_for_no_camera_stops_the_launch(launch_file, arguments):
    with pytest.raises(ValueError, match="for no camera"):
        actions_of(launch_file, **arguments)


def test_an_include_takes_its_parents_arguments_and_none_of_an_earlier_includes(launch_file, monkeypatch):
    from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
    from launch.launch_description_sources import PythonLaunchDescriptionSource
    from launch.substitutions import LaunchConfiguration
    from launch.utilities import visit_all_entities_and_collect_futures
    from launch_ros.actions import Node

    from launch import LaunchContext, LaunchDescription, LaunchDescriptionSource

    def include(path=launch_file, **arguments):
        return IncludeLaunchDescription(PythonLaunchDescriptionSource(str(path)), launch_arguments=arguments.items())

    def note(node, context):
        parameters = parameters_of(context, node)
        started.append((node.node_executable, node.expanded_node_namespace, parameters, node.expanded_remapping_rules))

    started, context = [], LaunchContext()
    monkeypatch.setattr(Node, "execute", note)
    monkeypatch.setattr(Node, "get_asyncio_future", lambda _: None)
    parent = [
        DeclareLaunchArgument("preset", default_value="fast"),
        DeclareLaunchArgument("max_range", default_value="9"),
        include(launch_file.with_name("devlmatch.launch.py"), namespace="a", camera="zed", threshold="0.9"),
        include(namespace="b", queries="road", max_range=LaunchConfiguration("max_range")),
        include(namespace="c", queries="road", max_range=LaunchConfiguration("max_range")),
        include(),
    ]
    typed = IncludeLaunchDescription(
        LaunchDescriptionSource(LaunchDescription(parent)), launch_arguments=[("threshold", "0.3")]
    )
    visit_all_entities_and_collect_futures(typed, context)
    inherited = {"preset": "fast", "threshold": "0.3"}
    assert started[0][:3] == (
        "devlmatch_node",
        "/a",
        {**inherited, "threshold": "0.9", "model": "devlmatch", "max_range": "9"},
    )
    assert started[1:] == [
        ("sense_node", "/b", {**inherited, "queries": "road", "max_range": "9"}, None),
        ("sense_node", "/c", {**inherited, "queries": "road", "max_range": "9"}, None),
        ("sense_node", "/", inherited, None),
    ]
    assert "rviz" not in context.launch_configurations
