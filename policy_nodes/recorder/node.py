"""The recorder. The policy node never waits for it: what it cannot keep up with is lost, and shows as a gap."""

import hashlib
import json
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from mcap.writer import Writer
from rclpy.serialization import deserialize_message
from surefoot_msgs.msg import MapHealth, Tick

from policy_nodes.bringup import interfaces
from policy_nodes.bringup.folder import StackFolder
from policy_nodes.bringup.settings import Settings
from policy_nodes.bringup.stack import LOWERING, uses_maps
from policy_nodes.entry import Signals
from policy_nodes.ros.polling import newest, serve_requests, subscribe, take
from surefoot.policy.file import MAX_BYTES, PolicyFile, find_policy
from surefoot.replay.types import MAP, MAP_HEALTH, METADATA, RECORDING_VERSION, TICK, known_types
from surefoot_core.errors import SurefootError
from surefoot_core.files import read_bytes
from surefoot_core.robot import Robot

_WRITE_EVERY = 0.4
"""[s] Also the most that a kill can lose."""
_QUEUE = 500
_KEEP_FREE = 200 << 20
"""[bytes] of the disk."""


class Recorder:
    """A ROS 2 bag in MCAP, with its definitions and its policies inside."""

    def __init__(self, node: Any, settings: Settings, robot: Robot, file: IO[bytes]) -> None:
        self._writer, self._attached = Writer(file), set[str]()
        manifest = PolicyFile.read(find_policy(settings.policy)).manifest
        kinds = {TICK: Tick}
        if uses_maps(settings, robot, bool(manifest.scan_pattern)):
            interfaces.provide(interfaces.NEEDED["maps"])
            from grid_map_msgs.msg import GridMap

            kinds = {MAP: GridMap, MAP_HEALTH: MapHealth} | kinds
        self._subscriptions = [subscribe(node, kind, name, newest(_QUEUE), raw=True) for name, kind in kinds.items()]
        stack = {
            "robot": robot.name,
            "namespace": node.get_namespace(),
            "joint_names": robot.joint_names,
            "period": manifest.period,
            "max_torque": (robot.per_joint("torque") * settings.torque_margin).tolist(),
        }
        self._writer.start(profile="ros2", library="surefoot")
        described = {
            "version": str(RECORDING_VERSION),
            "stack": json.dumps(stack),
            "settings": settings.model_dump_json(exclude={"policy", "reserve", "record", "bag"}),
        }
        self._writer.add_metadata(METADATA, described)
        types = known_types()
        self._channels = [self._channel(subscription, types) for subscription in self._subscriptions]
        for name in filter(None, (settings.policy, settings.reserve)):
            self._attach(find_policy(name))
        self._policy_file = ""

    def _channel(self, subscription: Any, types: Any) -> int:
        name = f"{subscription.msg_type.__module__.partition('.')[0]}/msg/{subscription.msg_type.__name__}"
        schema = self._writer.register_schema(name, "ros2msg", types.generate_msgdef(name, ros_version=2)[0].encode())
        return self._writer.register_channel(subscription.topic_name, "cdr", schema, {"offered_qos_profiles": ""})

    def _attach(self, path: Path) -> None:
        with suppress(SurefootError):  # If it is gone, the replay will say so.
            content = read_bytes(path, MAX_BYTES)
            if (digest := hashlib.sha256(content).hexdigest()) not in self._attached:
                self._attached.add(digest)
                self._writer.flush()  # type: ignore[no-untyped-call]
                self._writer.add_attachment(
                    time.time_ns(), time.time_ns(), f"{digest}.policy", "application/zip", content
                )

    def write_waiting(self) -> None:
        """Ticks are taken first and written last, so that each follows the map and the policy that it used."""
        batches = [list(iter(lambda s=s: take(s), None)) for s in reversed(self._subscriptions)][::-1]  # type: ignore[misc]
        for raw in batches[-1]:
            tick = deserialize_message(raw, Tick)
            if tick.policy_file != self._policy_file or (tick.afresh and tick.commander not in self._attached):
                self._policy_file = tick.policy_file
                self._attach(Path(tick.policy_file))
        for channel, batch in zip(self._channels, batches, strict=True):
            for raw in batch:
                stamp = int.from_bytes(raw[4:8], "little") * 10**9 + int.from_bytes(raw[8:12], "little")
                self._writer.add_message(channel, stamp or time.time_ns(), raw, stamp)
        self._writer.flush()  # type: ignore[no-untyped-call]

    def finish(self) -> None:
        """Write the index that other tools want."""
        self.write_waiting()
        self._writer.finish()  # type: ignore[no-untyped-call]


def main(node: Any, settings: Settings, robot: Robot, signals: Signals) -> None:
    """Run the recorder. One that is restarted begins a further file, and replaces none."""
    folder, stack, patience = Path(settings.record), StackFolder(node.get_namespace()), LOWERING / _WRITE_EVERY
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / f"{folder.name}_{len(list(folder.glob('*.mcap')))}.mcap").open("xb") as file:
            recorder = Recorder(node, settings, robot, file)
            # A launch file signals all its nodes at once, and the lowering belongs in the recording.
            while not signals.ending or ((patience := patience - 1) > 0 and stack.active.holder()):
                if shutil.disk_usage(folder).free < _KEEP_FREE:
                    node.get_logger().error(f"recording has stopped, as the disk of {folder} is nearly full")
                    break
                recorder.write_waiting()
                serve_requests(node)
                time.sleep(_WRITE_EVERY)
            recorder.finish()
    except OSError as error:
        node.get_logger().error(f"recording has stopped: cannot write to {folder} ({error.strerror})")
    while not signals.ending:  # Ending would only have it restarted.
        time.sleep(_WRITE_EVERY)
