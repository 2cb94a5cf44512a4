"""The settings as ROS parameters, and the few that only a node has."""

import array
import difflib
import logging
import re
from collections.abc import Callable, Mapping
from typing import Any, Literal

from pydantic import Field, field_validator
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from sense_ros.errors import SenseError
from sense_ros.limits import MAX_CAMERAS
from sense_ros.schema import Schema
from sense_ros.settings import FROM_PRESET, PRESET_SETTINGS, NetworkSettings, Settings

logger = logging.getLogger(__name__)


class InputSettings(Schema):
    reliability: Literal["auto", "reliable", "best_effort"] = Field(
        "auto", description="QoS of the image subscriptions; auto matches what the publisher offers."
    )
    sync_tolerance: float = Field(
        0.0,
        ge=0,
        le=10,
        description="Seconds by which a pair's stamps may differ; 0 takes a third of the frame period, 10 ms at most.",
    )
    silence_timeout: float = Field(2.0, ge=0.1, le=3600, description="Seconds without a message before a warning.")
    max_query_rate: int = Field(20, ge=1, le=1000, description="Most changes of query taken from the topic a second.")


class NodeSettings(InputSettings):
    autostart: bool = Field(True, description="Configure and activate at start, without a lifecycle manager.")
    cameras: str | tuple[str, ...] = Field(
        "", description="The names of several cameras, which share one network. Each one's topics lie under its name."
    )

    @property
    def camera_names(self) -> list[str]:
        """One empty name, if there are none."""
        return _names(self.cameras) or [""]

    @field_validator("cameras")
    @classmethod
    def _usable_names(cls, cameras: str | tuple[str, ...]) -> str | tuple[str, ...]:
        names = _names(cameras)
        if len(names) > MAX_CAMERAS:
            raise ValueError(f"there are {len(names)}; the limit is {MAX_CAMERAS}")
        for name in names:
            if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,59}", name):
                raise ValueError(f"{name!r:.70} is no ROS name: start with a letter, then use letters, digits and _")
            if names.count(name) > 1 or name in FIELDS:
                raise ValueError(f"{name!r} is {'the name of a parameter' if name in FIELDS else 'given twice'}")
        return cameras


FIELDS = {**Settings.model_fields, **NodeSettings.model_fields}
_READ_ONLY = {"autostart", "cameras"}
# A camera has these as parameters of its own too, such as front.queries. The value SHARED follows the node's.
CAMERA_FIELDS = [name for name in FIELDS if name not in (*NetworkSettings.model_fields, *_READ_ONLY)]
SHARED = "shared"


def default_of(name: str) -> Any:
    return SHARED if "." in name else FROM_PRESET if name in PRESET_SETTINGS else FIELDS[name].default


class Parameters:
    """`on_change` gets the settings that were set, for the segmenter and by camera. It refuses them by SenseError."""

    def __init__(
        self, node: Node, model: str, on_change: Callable[[dict[str, Any], dict[str, dict[str, Any]]], None]
    ) -> None:
        self._on_change = on_change
        # rclpy ignores an override that nothing declares, and has no public list of them.
        overrides = {name: given for name, given in node._parameter_overrides.items() if not node.has_parameter(name)}
        values = {name: _plain(given) for name, given in overrides.items() if given.value is not None}
        self.node = NodeSettings.checked(_among(values, NodeSettings))
        names = [
            *FIELDS,
            *(f"{camera}.{name}" for camera in self.node.camera_names if camera for name in CAMERA_FIELDS),
        ]
        for name in overrides.keys() - names:
            _refuse_or_ignore(name, names, self.node.camera_names)
        self._values = {name: values.get(name, model if name == "model" else default_of(name)) for name in names}
        self.settings, self.inputs = self._checked(self._values)
        typed = {**dict(Settings.of(self.for_segmenter)), **dict(self.node)}
        for camera in self.node.camera_names:
            typed |= {f"{camera}.{name}": value for name, value in (*self.settings[camera], *self.inputs[camera])}
        for name, value in self._values.items():
            # Launch arguments arrive as text, and are shown in their own type.
            shown = value if value in (FROM_PRESET, SHARED) else typed[name]
            node.declare_parameter(name, shown, _descriptor(name), ignore_override=True)
        node.add_on_set_parameters_callback(self._set)

    @property
    def for_segmenter(self) -> dict[str, Any]:
        return _among(self._values, Settings)

    def for_stream(self, camera: str) -> dict[str, Any]:
        return _among(_own(self._values, camera), Settings)

    def _checked(self, values: Mapping[str, Any]) -> tuple[dict[str, Settings], dict[str, InputSettings]]:
        """What holds for each camera."""
        settings, inputs = {}, {}
        for camera in dict.fromkeys(["", *self.node.camera_names]):
            own = {**values, **{name: value for name, value in _own(values, camera).items() if value is not None}}
            settings[camera] = Settings.of(_among(own, Settings), camera)
            inputs[camera] = InputSettings.checked(_among(own, InputSettings), camera)
        return settings, inputs

    def _set(self, parameters: list[Parameter]) -> SetParametersResult:
        # Humble has no callback after a set, so a change is applied here, once nothing else can refuse it.
        changes = {parameter.name: _plain(parameter) for parameter in parameters if parameter.name in self._values}
        values = self._values | changes
        try:
            if None in changes.values():
                raise SenseError("a parameter cannot be unset")
            checked = self._checked(values)
            own = {camera: _among(_own(changes, camera), Settings) for camera in self.node.camera_names}
            for camera, changed in own.items():
                # The node's words take the place of those from a camera's topic, but not of its own parameter's.
                if "queries" in changes and _own(values, camera).get("queries") is None:
                    changed["queries"] = None
            self._on_change(_among(changes, Settings), own)
        except SenseError as error:
            logger.warning("refused a parameter: %s", error)
            return SetParametersResult(successful=False, reason=str(error))
        self._values, (self.settings, self.inputs) = values, checked
        return SetParametersResult(successful=True)


def _names(cameras: str | tuple[str, ...]) -> list[str]:
    """Launch passes a list as text."""
    names = re.split(r"[\s,\[\]'\"]+", cameras) if isinstance(cameras, str) else cameras
    return [name.strip("/") for name in names if name]


def _refuse_or_ignore(name: str, known: list[str], cameras: list[str]) -> None:
    group, _, setting = name.partition(".")
    if name.removeprefix(f"{group}." if group in cameras else "").startswith("queries."):
        raise SenseError("a ROS parameter holds no mapping: give queries as JSON in quotes, or as a YAML file")
    if group in cameras and setting in FIELDS:
        raise SenseError(f"all cameras share {setting}, so {name!r} cannot be set")
    close = difflib.get_close_matches(name if group in cameras else group.lower(), known, n=1, cutoff=0.8)
    if close or (any(cameras) and setting in CAMERA_FIELDS):
        hint = f"did you mean {close[0]!r}?" if close else f"the cameras are {', '.join(cameras)}"
        raise SenseError(f"unknown parameter {name!r}; {hint}")
    # A file may hold parameters for every node under /**.
    if group != "qos_overrides":
        logger.warning("ignoring the unknown parameter %r", name)


def _among(values: Mapping[str, Any], schema: type[Schema]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name in schema.model_fields}


def _own(values: Mapping[str, Any], camera: str) -> dict[str, Any]:
    """The camera's own among `values`, by their plain names, with None for those that are shared."""
    own = {name.partition(".")[2]: value for name, value in values.items() if name.startswith(f"{camera}.")}
    return {name: None if value == SHARED else value for name, value in own.items()}


def _plain(parameter: Parameter) -> Any:
    """Undoes YAML's guesses: `queries:=747` is a word, and `threshold:=1` a float."""
    value, field = parameter.value, FIELDS.get(parameter.name.rpartition(".")[2])
    if isinstance(value, list | tuple | array.array):
        return [str(item) for item in value]
    if field and type(value) in (int, float) and isinstance(field.default, str | float):
        return type(field.default)(value)
    return value


def allowed_values(name: str) -> str:
    low, high = _bounds(name)
    allowed = list((Settings if name in Settings.model_fields else NodeSettings).choices(name))
    if low is not None:
        allowed.append(f"{low} or more" if high is None else f"{low} to {high}")
    return ", ".join([*allowed, *([FROM_PRESET] if name in PRESET_SETTINGS else [])])


def _bounds(name: str) -> list[Any]:
    rules = FIELDS[name].metadata
    return [next((getattr(rule, key) for rule in rules if hasattr(rule, key)), None) for key in ("ge", "le")]


def _descriptor(parameter: str) -> ParameterDescriptor:
    camera, _, name = parameter.rpartition(".")
    field, (low, high) = FIELDS[name], _bounds(name)
    descriptor = ParameterDescriptor(
        description=field.description,
        additional_constraints=", ".join(filter(None, [allowed_values(name), camera and SHARED])),
        read_only=name in _READ_ONLY,
        dynamic_typing=True,
    )
    if high is not None and field.annotation is int:
        descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
    elif high is not None:
        descriptor.floating_point_range = [FloatingPointRange(from_value=float(low), to_value=float(high))]
    return descriptor
