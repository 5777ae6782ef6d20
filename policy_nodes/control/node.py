"""The policy node. Nothing stands between a sample and its command; all else comes after the write."""

import gc
from typing import Any

from policy_nodes.bringup.environment import return_freed_memory, take_priority
from policy_nodes.bringup.folder import StackFolder
from policy_nodes.bringup.settings import Settings
from policy_nodes.bringup.stack import check_link, uses_maps
from policy_nodes.control.autostart import Autostart
from policy_nodes.control.bag_pacer import BagClock, BagPacer
from policy_nodes.control.inputs import MapTopics, OperatorTopics
from policy_nodes.control.local_requests import LocalRequests
from policy_nodes.control.outputs import Outputs
from policy_nodes.control.pacer import Pacer
from policy_nodes.control.services import Services
from policy_nodes.control.standby import Standby
from policy_nodes.entry import Signals
from policy_nodes.links.link import open_link
from policy_nodes.ros.polling import serve_requests, serve_topics
from surefoot.loop.admission import load_crew
from surefoot.loop.loop import Loop
from surefoot.loop.requests import Requests
from surefoot.loop.steering import STILL
from surefoot_core.robot import Robot
from surefoot_core.sample import Sample
from surefoot_core.state import JointCommand

_STANDBY_YIELDS = 5
"""Levels of priority, so that following never delays commanding."""


class PolicyNode:
    """It starts as the standby, and is active from the moment that no other node is."""

    def __init__(self, node: Any, settings: Settings, robot: Robot, signals: Signals) -> None:
        self._node, self._settings, self._signals = node, settings, signals
        policy, reserve = load_crew(robot, settings.policy, settings.reserve, settings.hardware, settings.unrehearsed)
        check_link(settings, robot)
        self._loop = Loop(robot, policy, reserve, settings)
        self._requests = Requests(self._loop, settings.hardware and not settings.unrehearsed)
        self._folder = StackFolder(node.get_namespace())
        self._link = open_link(node, settings, robot)
        self._outputs = Outputs(node, settings, self._loop, self._link)
        self._takes_maps = uses_maps(settings, robot, "terrain" in policy.needs)
        self._from_bag = settings.link == "bag"
        self._word: dict[str, Any] = {}
        self._ticks = self._standby_pid = 0

    def run(self) -> None:
        """Until the robot is down."""
        loop, node, settings = self._loop, self._node, self._settings
        standby = Standby(node, settings, loop, self._link, self._folder, self._signals)
        # rclpy's first log line takes longer than a tick, as it looks through every module.
        node.get_logger().info(
            f"{node.get_name()} has {loop.crew.policy.name}, and {loop.crew.reserve.name} in reserve"
        )
        gc.freeze()
        priority = 0 if self._from_bag else settings.priority
        take_priority(priority and max(priority - _STANDBY_YIELDS, 1))
        standby.wait_for_turn()
        if loop.finished:
            return
        simulated = not settings.hardware and not loop.inherited
        loop.steering.cruise = settings.velocity if simulated else STILL
        self._autostart = Autostart(loop, self._requests, simulated and settings.autostart, self._from_bag)
        self._pacer: Pacer | BagPacer = Pacer(self._link, loop.period, loop.robot.rate)
        if self._from_bag:
            self._pacer = BagPacer(self._link, loop.period, None if settings.bag else BagClock(node))
        self._command()
        standby.dismiss()
        take_priority(priority)
        self._operator = OperatorTopics(node, settings, loop, self._requests)
        self._maps = MapTopics(node, settings, loop) if self._takes_maps else None
        self._services = Services(node, loop, self._requests, self._link, self._remember)
        self._local = LocalRequests(node, self._folder, lambda: self._outputs.status(self._standby_pid))
        gc.disable()  # It runs after a write instead, never before one.
        while not (loop.finished or (self._from_bag and loop.closing)):
            self._serve(self._command())
        self._remember()
        self._folder.active.release()  # Or the standby would take our slow exit for a freeze.

    def _command(self) -> JointCommand | None:
        loop, link, pacer = self._loop, self._link, self._pacer
        sample = pacer.next_sample(self._warm_up)
        if (now := pacer.tick_time(sample)) is None:
            return None
        command = loop.tick(now, sample)
        if command is not None:
            link.send(link.encode(command))
        latency = pacer.since(now)
        vitals = link.vitals(pacer.message) if loop.fresh else None
        self._outputs.before_settling()
        loop.settle(vitals)
        self._outputs.tick(command, latency)
        if vitals and vitals.remote:
            self._requests.gamepad("remote", vitals.remote)
        return command

    def _warm_up(self, sample: Sample) -> None:
        if command := self._loop.dry_run(sample.state):
            self._link.encode(command)

    def _serve(self, sent: JointCommand | None) -> None:
        loop, signals, second = self._loop, self._signals, round(1 / self._loop.period)
        self._ticks += 1
        loop.other_controller = self._link.other_controller(loop.now, armed=loop.walking or loop.ramp is not None)
        serve_topics(self._node)
        if self._ticks % 2:
            serve_requests(self._node)
        else:
            self._local.serve()
        self._services.poll()
        self._autostart.advance(standby_ready=bool(self._standby_pid))
        if signals.stop:
            signals.stop = False
            self._requests.stop("`surefoot stop`")
        if signals.hangup:
            loop.steering.cruise = STILL
        if signals.ending:
            loop.close()
        if loop.limp and sent is not loop.damping:
            self._link.send(self._link.encode(loop.damping))  # A stop does not wait for the next sample.
        if self._maps:
            self._maps.update(loop.now)
        if self._ticks % max(second // 4, 1) == 1:
            self._look_around()
        changed = self._remember() or bool(loop.events)
        if changed or self._ticks % max(second // 10, 1) == 0:
            self._outputs.publish_status(self._standby_pid, diagnose=changed or self._ticks % second == 0)
        for event in loop.events:
            self._node.get_logger().info(event)
        self._outputs.events += loop.events
        loop.events.clear()
        if self._ticks % second == 2:
            gc.collect()
        if self._services.loader:
            self._services.loader.lend(loop.period, self._pacer.due)

    def _look_around(self) -> None:
        loop, folder = self._loop, self._folder
        if not folder.active.held:
            folder.active.acquire()
        self._standby_pid = folder.standby.holder()
        settled = self._ticks * loop.period > 3 and not (loop.closing or self._from_bag)
        loop.alarm("standby", settled and not self._standby_pid and "there is no standby")
        unsupervised = self._settings.run_id and not folder.supervisor.holder()
        loop.alarm("supervisor", bool(unsupervised) and "`surefoot run` has died, so nothing will be restarted")
        loop.alarm("state", settled and loop.state_guard.lost)
        self._operator.match_cmd_vel()

    def _remember(self) -> bool:
        """Keep what a successor must know in the stack's folder. Returns whether it has changed."""
        loop = self._loop
        word = {
            "run_id": self._settings.run_id,
            "loopback": self._settings.loopback,
            "starting": self._autostart.under_way,
            "mode": loop.mode.value,
            "walking": loop.walking,
            "closing": loop.closing,
            "finished": loop.finished,
            "fault": loop.fault and (loop.fault.cause, loop.fault.time),
            "policy": loop.crew.policy.name,
        }
        if word == self._word:
            return False
        self._folder.write("state", word)
        self._word = word
        return True


def main(node: Any, settings: Settings, robot: Robot, signals: Signals) -> None:
    """Run a policy node."""
    return_freed_memory()
    PolicyNode(node, settings, robot, signals).run()
