"""Follows the network's frames into the later ones, so that its last answer can be laid on each."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache, partial

from sense_ros.errors import SenseError
from sense_ros.inference.result import Labels, Result
from sense_ros.inference.streams.flow import Flow
from sense_ros.inference.streams.moment import Moment
from sense_ros.inference.streams.trail import Trail

SLOW_CAMERA = 0.045  # seconds between frames, which then show more motion and leave the time to fit it twice


class Carrier:
    """Takes one stream's moments in order, and may miss some."""

    def __init__(self) -> None:
        self._flow = Flow()
        self._trails: dict[Moment, Trail] = {}  # by key, the oldest first
        self._newest_key = -1

    def result(self, moment: Moment, offered: Iterable[Moment | None]) -> Result | None:
        """`offered` are the moments that the network has answered or is at, the oldest first."""
        if moment.is_promised or moment.is_answered:
            self._trails, self._newest_key = {}, -1
            return moment.answer
        keys = [key for key in offered if key and key.number <= moment.number]
        new = [key for key in keys if key.number > self._newest_key]
        known = [key for key in (*self._trails, *new) if _may_carry(key, moment)]
        held = [key for key in known if key.is_answered][-1:]
        pending = [key for key in known if key in keys and all(key.number > other.number for other in held)]
        flow_to = cache(partial(self._flow.back, moment.glance))
        rounds = 2 if moment.gap > SLOW_CAMERA else 1
        trails: dict[Moment, Trail] = {}
        for key in held + pending:
            with suppress(SenseError):  # a key that cannot be decoded is the network's to report
                trail: Trail | None = self._trails.get(key) or Trail.start(key.glance)
                if trail and key is not moment:
                    trail = None if (flow := flow_to(trail.at)) is None else trail.advanced(moment.glance, flow, rounds)
                trails |= {key: trail} if trail else {}
        self._trails, self._newest_key = trails, new[-1].number if new else self._newest_key
        if not held or held[0] not in self._trails:
            return None
        labels = partial(_carried, self._trails[held[0]], held[0].answer)
        age, setup = moment.stamp - held[0].stamp, moment.setup
        return Result(moment.sight, setup.vocabulary, setup.settings, labels, age, moment.pose)


def _may_carry(key: Moment, moment: Moment) -> bool:
    return key.era == moment.era and moment.stamp - key.stamp <= moment.setup.settings.max_age


def _carried(trail: Trail, answer: Result) -> Labels:
    return trail.carry(answer.labels)
