"""Listens to a camera for a while, through the node's own input, for `sense doctor`."""

from collections import deque

from rclpy.exceptions import InvalidTopicNameException
from rclpy.validate_topic_name import validate_topic_name

from sense_ros.camera.assembler import Shot
from sense_ros.camera.catalogue import Catalogue
from sense_ros.camera.topics import Topics, choose_partners, with_companions
from sense_ros.errors import SenseError
from sense_ros.nodes.camera_input import CameraInput
from sense_ros.nodes.client import Client
from sense_ros.nodes.parameters import InputSettings
from sense_ros.settings import Settings

_DISCOVERY_SECONDS = 1.0


def survey(given: Topics, seconds: float, settings: Settings) -> tuple[CameraInput, Shot | None]:
    """The input, with what each subscription has heard, and the last whole shot."""
    for topic in given.used.values():
        try:
            validate_topic_name(topic)
        except InvalidTopicNameException as error:
            raise SenseError(f"{topic!r}: {str(error).splitlines()[0].rstrip(':')}") from None
    last: deque[Shot | None] = deque([None], maxlen=1)
    with Client() as client:
        given = Topics(**{role: client.node.resolve_topic_name(topic) for role, topic in given.used.items()})
        # A camera's other publishers are known soon after its first, however long that takes on a busy network.
        lefts = [given.left + transport for transport in ("", "/compressed", "/ffmpeg")]
        client.spin(seconds, lambda: any(map(client.node.count_publishers, lefts)))
        client.spin(_DISCOVERY_SECONDS)
        known = client.node.get_topic_names_and_types()
        types = {name: kinds[0] for name, kinds in known if client.node.count_publishers(name)}
        topics = with_companions(Catalogue(types), given, [settings])
        for role in set(choose_partners(topics.partners, settings)) - set(topics.partners):
            raise SenseError(f"the matcher {settings.matcher} needs a {role} topic; name it with --{role}")
        camera = CameraInput(client.node, topics.used, last.append)
        for _ in range(max(round(seconds / 0.2), 1)):
            camera.refresh(settings, InputSettings())
            client.spin(0.2)
    return camera, last[0]
