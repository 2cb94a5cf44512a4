"""What config/fastdds.xml opens. Each node runs in a network of its own, whose one interface leads nowhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from namespaces import in_namespaces

pytest.importorskip("rclpy")
pytestmark = pytest.mark.skipif(not shutil.which("ip"), reason="needs iproute2")

PROFILE = Path(__file__).parents[1] / "config" / "fastdds.xml"
NETWORK = """
mount -t tmpfs none /dev/shm && ip link set lo up && ip link add out type veth peer name end || exit 77
ip address add 192.0.2.1/24 dev out && ip link set end up && ip link set out up && exec "$@"
"""
SOCKETS = """
import pathlib, rclpy, socket
rclpy.init()
node = rclpy.create_node("probe")
for line in pathlib.Path("/proc/net/udp").read_text().splitlines()[1:]:
    print(socket.inet_ntoa(bytes.fromhex(line.split()[1][:8])[::-1]))
print(max(file.stat().st_size for file in pathlib.Path("/dev/shm").iterdir()))
"""
# What Humble's rmw_fastrtps does to a profile under ROS_LOCALHOST_ONLY, in participant.cpp. Jazzy's does not.
AS_HUMBLE = {
    "</transport_descriptors>": """
        <transport_descriptor><transport_id>loopback</transport_id><type>UDPv4</type>
          <interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList></transport_descriptor>
        <transport_descriptor><transport_id>small</transport_id><type>SHM</type></transport_descriptor>
        </transport_descriptors>""",
    "</userTransports>": """<transport_id>loopback</transport_id><transport_id>small</transport_id></userTransports>
        <useBuiltinTransports>false</useBuiltinTransports>""",
}


def opened(profile, **variables):
    """The addresses of a node's UDP sockets, and the size of its largest segment."""
    environment = {name: value for name, value in os.environ.items() if not re.match("FAST|ROS_(LOCAL|AUTO)", name)}
    environment |= {**variables, **({"FASTRTPS_DEFAULT_PROFILES_FILE": str(profile)} if profile else {})}
    command = in_namespaces(NETWORK, sys.executable, "-c", SOCKETS)
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode == 77:
        pytest.skip("cannot make an interface")
    assert done.returncode == 0 and "Error" not in done.stdout + done.stderr, done.stdout + done.stderr
    *addresses, segment = done.stdout.split()
    return sorted(addresses), int(segment)


@pytest.mark.parametrize("variables", [{}, {"ROS_LOCALHOST_ONLY": "1"}, {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}])
def test_the_profile_adds_a_segment_for_a_2k_cloud_and_no_socket(variables):
    addresses, segment = opened(PROFILE, **variables)
    # Jazzy's own transport is on every interface in each case: its settings limit discovery alone.
    assert "192.0.2.1" in addresses and addresses == opened(None, **variables)[0]
    assert segment > 2208 * 1242 * 20


def test_under_humbles_localhost_only_nothing_but_the_loopback_is_open(tmp_path):
    profile = re.sub("<useBuiltinTransports>.*", "", PROFILE.read_text())
    for end, longer in AS_HUMBLE.items():
        profile = profile.replace(end, longer)
    (tmp_path / "humble.xml").write_text(profile)
    addresses, _ = opened(tmp_path / "humble.xml")
    assert "127.0.0.1" in addresses and set(addresses) <= {"127.0.0.1", "239.255.0.1"}
