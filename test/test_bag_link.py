"""Bags into live nodes."""

import json
import time
from pathlib import Path

import pytest
from rosgraph_msgs.msg import Clock
from support import assert_refused, surefoot

from policy_nodes.bringup import interfaces
from policy_nodes.bringup.settings import Settings
from policy_nodes.links.unitree_bus import Bus
from surefoot.replay.bag import Bag
from surefoot.replay.replay import replay

interfaces.provide(interfaces.NEEDED["anymal"])

from anymal_msgs.msg import AnymalState

from policy_nodes.drill.live_stack import LiveStack
from policy_nodes.links.anymal import anymal_topics

KEPT = Path(__file__).parent / "formats" / "version_1.mcap"


def test_a_bag_plays_through_the_nodes_and_is_recorded_again(tmp_path):
    list((bag := Bag(KEPT)).messages(()))
    (reserve := tmp_path / "blind.policy").write_bytes(min(bag.attachments.values(), key=len))
    flags = ["--robot", "a1", "--policy", KEPT.with_suffix(".policy"), "--link", "bag", "--bag", KEPT, "--no-console"]
    result = surefoot("run", *flags, "--reserve", reserve, "--speed", 2, "--json")
    played, original = replay(json.loads(result.stdout)["recording"]), replay(KEPT)
    assert "the bag has ended" in result.stderr and played.first_difference is None
    assert played.compared > 20 and 0.9 * original.ticks < played.ticks <= original.ticks


def test_the_nodes_follow_the_clock_of_another_player_and_its_pauses():
    with LiveStack("anymal_c", "anymal_moral_plus", link="bag") as stack:
        node, state = stack.client.node, AnymalState()
        states = node.create_publisher(AnymalState, "/state_estimator/anymal_state", 1)
        clocks = node.create_publisher(Clock, "/clock", 1)
        joints, state.pose.pose.orientation.w = state.joints, 1.0
        joints.name = [f"{leg}_{joint}" for leg in ("LF", "RF", "LH", "RH") for joint in ("HAA", "HFE", "KFE")]
        joints.position, joints.velocity = [0, 0.4, -0.8] * 2 + [0, -0.4, 0.8] * 2, [0.0] * 12
        for step in range(1, 400):  # 200 Hz, at half speed.
            stamp = state.header.stamp = state.joints.header.stamp = Clock().clock
            stamp.sec, stamp.nanosec = divmod(step * 5_000_000, 10**9)
            joints.velocity[0] = step * 1e-6
            if step % 5 == 0:
                clocks.publish(Clock(clock=stamp))
            states.publish(state)
            time.sleep(0.01)
        time.sleep(0.4)
        status = stack.client.status()
    assert (status.mode, status.fault) == ("run", "") and status.rate == pytest.approx(50, abs=3)


def test_no_parameter_leads_from_a_bag_to_a_motor():
    settings = Settings(link="bag", command_topic="rt/lowcmd", interface="eth0")
    assert settings.loopback and anymal_topics(settings)[1] == "surefoot/sim/actuator_commands"
    assert Bus(settings, "/").command_topic.startswith("surefoot_sim/")


def test_flags_of_another_link_and_unfit_bags_are_refused():
    flags = ["run", "--robot", "h1_2", "--policy", "h1_2_walk"]
    assert_refused(surefoot(*flags, "--bag", KEPT), "--link bag")
    assert_refused(surefoot(*flags, "--link", "bag", "--bag", KEPT), "other joints")
    assert_refused(surefoot(*flags, "--link", "bag", "--bag", KEPT, "--bag-topics", "gyro=/a"), "imu")
