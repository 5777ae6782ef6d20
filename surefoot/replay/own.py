"""Replaying a recording of ours, through the deployed controllers, blends, ramps and limits."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from elevation_bridge import ElevationMap
from surefoot.loop.blend import Blend
from surefoot.loop.command_guard import CommandGuard
from surefoot.loop.memory import restore
from surefoot.loop.ramp import Ramp
from surefoot.policy.controller import Controller
from surefoot.policy.file import PolicyFile
from surefoot.replay.bag import Bag
from surefoot.replay.moment import Event, Moment
from surefoot.replay.types import MAP, MAP_HEALTH, RECORDING_VERSION, TICK
from surefoot_core.arrays import Array
from surefoot_core.errors import SurefootError
from surefoot_core.state import JointCommand, RobotState
from surefoot_core.wire.tick import command_in, state_in

_KEPT_MAPS = 64


def _nanoseconds(stamp: Any) -> int:
    return int(stamp.sec) * 10**9 + int(stamp.nanosec)


class OwnReplay:
    """The recording says who commanded at each tick; every target is worked out again."""

    def __init__(self, bag: Bag, other: Controller | None) -> None:
        """With `other`, that policy follows the run instead."""
        if bag.metadata.get("version") != str(RECORDING_VERSION):
            raise SurefootError(f"the recording's format version is {bag.metadata.get('version')!r}; upgrade Surefoot")
        facts = json.loads(bag.metadata["stack"])
        self.joint_names, self._period, self._namespace = facts["joint_names"], facts["period"], facts["namespace"]
        if other and (other.joint_names, other.period) != (self.joint_names, self._period):
            raise SurefootError(f"{other.name} has other joints or another period than the recorded {facts['robot']}")
        self._bag, self._other = bag, other
        self._guard = CommandGuard(self.joint_names, np.array(facts["max_torque"]), max_jump=np.inf)
        self.events: list[Event] = []
        self._controllers: dict[str, Controller] = {}
        self._maps: dict[int, Any] = {}
        self._shaper: Blend | Ramp | None = None
        self._in_step, self._time = False, 0.0

    def moments(self) -> Iterator[Moment]:
        """Every tick."""
        topics = {f"{self._namespace.rstrip('/')}/{name}": name for name in (TICK, MAP, MAP_HEALTH)}
        last, health = None, "ok"
        for message in self._bag.messages(topics):
            content, kind = message.decode(), topics[message.topic]
            if kind == MAP:
                self._maps[_nanoseconds(content.header.stamp)] = content
                if len(self._maps) > _KEPT_MAPS:
                    del self._maps[next(iter(self._maps))]
            elif kind == MAP_HEALTH and content.health not in (health, "no_map"):
                health = content.health
                self.events.append(Event(self._time, content.reason, anomaly=health != "ok"))
            elif kind == TICK:
                self._note(content, last)
                last = content
                yield self._moment(content)

    def _note(self, tick: Any, last: Any) -> None:
        if last:
            self._time += tick.time - last.time
            if tick.pid != last.pid:
                self._in_step = False
            elif lost := tick.number - last.number - 1:
                self._in_step = False
                self.events.append(Event(self._time, f"{lost} ticks are missing from the recording"))
        for text in tick.events:
            routine = not text.startswith(("fault", "alarm")) or text.startswith("fault: stopped by")
            self.events.append(Event(self._time, text, anomaly=not routine))

    def _moment(self, tick: Any) -> Moment:
        state, sent = state_in(tick), command_in(tick)
        moment = Moment(self._time, tick.mode, state, tick.velocity, latency=tick.latency)
        moment.estimate = next((e.values for e in tick.estimates if e.name == "linear_velocity"), None)
        if sent is None:
            return moment
        moment.recorded = sent.position
        try:
            if self._other:
                moment.target = self._follow(self._other, tick, state, sent)
            else:
                driven = np.count_nonzero(sent.kp)
                moment.target = self._reproduce(tick, state) if driven else np.zeros_like(sent.position)
            if moment.target is not None and (controller := self._other or self._controllers.get(tick.commander)):
                moment.unusual, moment.terrain = controller.unusual, self._terrain(tick, controller)
        except SurefootError as error:
            if self._in_step or not self.events or self.events[-1].text != str(error):
                self.events.append(Event(self._time, str(error)))
            self._in_step = False
        return moment

    def _terrain(self, tick: Any, controller: Controller) -> ElevationMap | None:
        if "terrain" not in controller.needs:
            return None
        if (terrain := self._maps.get(tick.map_stamp)) is None:
            raise SurefootError(f"the recording lacks the map that {controller.name} needs")
        if not isinstance(terrain, ElevationMap):
            terrain = self._maps[tick.map_stamp] = ElevationMap.from_message(terrain)
        return terrain

    def _follow(self, other: Controller, tick: Any, state: RobotState | None, sent: JointCommand) -> Array | None:
        if not (tick.commander and state):
            other.reset()
            return None
        motion = tick.motion if tick.motion in other.motions else None
        return other.follow(state, sent, tick.velocity, self._terrain(tick, other), motion).position

    def _controller(self, digest: str) -> Controller:
        if digest not in self._controllers:
            if f"{digest}.policy" not in self._bag.attachments:
                raise SurefootError(f"the recording lacks the policy {digest[:12]}")
            policy = PolicyFile.parse(
                self._bag.attachments[f"{digest}.policy"], f"the recording's policy {digest[:12]}"
            )
            self._controllers[digest] = Controller(policy, digest[:12])
        return self._controllers[digest]

    def _reproduce(self, tick: Any, state: RobotState | None) -> Array | None:
        controller = self._controller(tick.commander) if tick.commander else None
        # While the replay is in step it keeps its own memory, so that any difference shows.
        if tick.memory and (tick.afresh or not self._in_step):
            self._shaper, self._in_step = restore(tick.memory, controller, self._period), True
        if not (self._in_step and state):
            return None
        if controller is None:
            return self._guard.bound(self._shaper.advance(), state).position if isinstance(self._shaper, Ramp) else None
        own = controller.propose(state, tick.velocity, self._terrain(tick, controller), tick.motion or None)
        blend = self._shaper if isinstance(self._shaper, Blend) and not self._shaper.done else None
        command = self._guard.bound(blend.mix(own) if blend else own, state)
        controller.commit(None if command is own else command)
        return command.position
