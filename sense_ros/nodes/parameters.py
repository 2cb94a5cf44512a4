"""The settings as ROS parameters, and the few that only a node has."""

import array
import difflib
import logging
from collections.abc import Callable, Mapping
from typing import Any, Literal

from pydantic import Field
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from sense_ros.errors import SenseError
from sense_ros.schema import Schema
from sense_ros.settings import FROM_PRESET, PRESET_SETTINGS, Settings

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


FIELDS = {**Settings.model_fields, **NodeSettings.model_fields}
_READ_ONLY = {"autostart"}


def default_of(name: str) -> Any:
    return FROM_PRESET if name in PRESET_SETTINGS else FIELDS[name].default


class Parameters:
    """`on_change` gets the Segmenter's settings that were set, and refuses them by raising SenseError."""

    def __init__(self, node: Node, model: str, on_change: Callable[[dict[str, Any]], None]) -> None:
        self._on_change = on_change
        self._values = {name: default_of(name) for name in FIELDS} | {"model": model}
        # rclpy ignores an override that nothing declares, and has no public list of them.
        overrides = {name: given for name, given in node._parameter_overrides.items() if not node.has_parameter(name)}
        for name in overrides.keys() - FIELDS.keys():
            if name.startswith("queries."):
                raise SenseError("a ROS parameter holds no mapping: give queries as JSON in quotes, or as a YAML file")
            if close := difflib.get_close_matches(name.lower().split(".")[0], FIELDS, n=1, cutoff=0.8):
                raise SenseError(f"unknown parameter {name!r}; did you mean {close[0]!r}?")
            # A file may hold parameters for every node under /**.
            logger.warning("ignoring the unknown parameter %r", name)
        self._values |= {
            name: _plain(given) for name, given in overrides.items() if name in FIELDS and given.value is not None
        }
        self.settings, self.node = _checked(self._values)
        typed = {**dict(self.settings), **dict(self.node)}
        for name, value in self._values.items():
            # Launch arguments arrive as text, and are shown in their own type.
            shown = value if value == FROM_PRESET else typed[name]
            node.declare_parameter(name, shown, _descriptor(name), ignore_override=True)
        node.add_on_set_parameters_callback(self._set)

    @property
    def for_segmenter(self) -> dict[str, Any]:
        return _among(self._values, Settings)

    def _set(self, parameters: list[Parameter]) -> SetParametersResult:
        # Humble has no callback after a set, so a change is applied here, once nothing else can refuse it.
        changes = {parameter.name: _plain(parameter) for parameter in parameters if parameter.name in FIELDS}
        try:
            if None in changes.values():
                raise SenseError("a parameter cannot be unset")
            checked = _checked(self._values | changes)
            if for_segmenter := _among(changes, Settings):
                self._on_change(for_segmenter)
        except SenseError as error:
            logger.warning("refused a parameter: %s", error)
            return SetParametersResult(successful=False, reason=str(error))
        self._values |= changes
        self.settings, self.node = checked
        return SetParametersResult(successful=True)


def _among(values: Mapping[str, Any], schema: type[Schema]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name in schema.model_fields}


def _checked(values: Mapping[str, Any]) -> tuple[Settings, NodeSettings]:
    return Settings.of(_among(values, Settings)), NodeSettings.checked(_among(values, NodeSettings))


def _plain(parameter: Parameter) -> Any:
    """Undoes YAML's guesses: `queries:=747` is a word, and `threshold:=1` a float."""
    value, default = parameter.value, FIELDS[parameter.name].default
    if isinstance(value, list | tuple | array.array):
        return [str(item) for item in value]
    if type(value) in (int, float) and isinstance(default, str | float):
        return type(default)(value)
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


def _descriptor(name: str) -> ParameterDescriptor:
    field, (low, high) = FIELDS[name], _bounds(name)
    descriptor = ParameterDescriptor(
        description=field.description,
        additional_constraints=allowed_values(name),
        read_only=name in _READ_ONLY,
        dynamic_typing=True,
    )
    if high is not None and field.annotation is int:
        descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
    elif high is not None:
        descriptor.floating_point_range = [FloatingPointRange(from_value=float(low), to_value=float(high))]
    return descriptor
