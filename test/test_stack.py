"""Real processes, on real DDS over loopback."""

import json
import os
import select
import signal
import socket
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from support import assert_refused, surefoot

from policy_nodes.bringup import interfaces
from policy_nodes.bringup.folder import StackFolder
from policy_nodes.bringup.settings import Settings
from policy_nodes.drill.drill import run_drill
from policy_nodes.drill.live_stack import LiveStack
from policy_nodes.ros.client import until
from policy_nodes.ros.polling import new_node, serve_requests, subscribe, take
from surefoot.policy.file import find_policy
from surefoot.replay.bag import Bag
from surefoot.robots import load_robot

interfaces.provide(package for packages in interfaces.NEEDED.values() for package in packages)


def first(stack, kind, topic, condition=bool):
    subscription = subscribe(stack.client.node, kind, topic, 10)
    return until(lambda: (message := take(subscription)) and condition(message) and message, 8)


@pytest.mark.parametrize(("robot", "policy"), [("h1_2", "unitree"), ("g1", "g1")])
def test_unitrees_policy_walks_and_nothing_is_left_behind(imported, robot, policy):
    before, world = set(psutil.pids()), ["--link", "sim", "--velocity", 0.5, 0, 0, "--duration", 7, "--no-console"]
    result = surefoot("run", "--robot", robot, "--policy", imported(policy), *world, "--json")
    trip = json.loads(result.stdout)
    assert (result.returncode, trip["mode"], trip["fault"], trip["fell"]) == (0, "run", "", False)
    assert trip["speed"] > 0.38
    new = (process for process in psutil.process_iter(["cmdline"]) if process.pid not in before)
    assert not [process for process in new if os.environ["SUREFOOT_RUNTIME_DIR"] in " ".join(process.info["cmdline"])]


def test_isaac_labs_policy_climbs_stairs_on_a_drifting_map(imported):
    crew = ["--policy", imported("isaac"), "--reserve", imported("legged_gym")]
    world = ["--terrain", "stairs", "--velocity", 0.7, 0, 0, "--map-drift", 0.2, "--duration", 8]
    trip = json.loads(surefoot("run", "--robot", "anymal_c", *crew, *world, "--json").stdout)
    assert (trip["mode"], trip["climbed"], trip["fell"]) == ("run", pytest.approx(0.7), False)


def test_the_demo_walks_and_says_what_it_did():
    result = surefoot("demo", "--duration", 2)
    assert "console: http://127.0.0.1:" in result.stdout
    assert result.returncode == 0 and "anymal_ppal walked" in result.stdout and "did not fall" in result.stdout


def test_an_operators_session_over_the_cli_and_topics(tmp_path):
    from diagnostic_msgs.msg import DiagnosticArray
    from geometry_msgs.msg import Twist, TwistStamped
    from rcl_interfaces.srv import DescribeParameters
    from sensor_msgs.msg import JointState, Joy
    from tf2_msgs.msg import TFMessage

    with LiveStack("h1_2", "h1_2_walk", autostart=False) as stack:
        node, prefix = stack.client.node, stack.folder.namespace[1:]
        status = json.loads(surefoot("status", "--json").stdout)
        assert (status["mode"], status["policy"], status["fault"]) == ("idle", "h1_2_walk", "")
        assert not any(
            "torch" in area.path or "mujoco" in area.path for area in psutil.Process(status["pid"]).memory_maps()
        )
        assert_refused(surefoot("mode", "run"), "stand first")
        assert_refused(
            surefoot("run", "--robot", "h1_2", "--policy", "h1_2_walk", "--namespace", prefix), "already running"
        )
        assert stack.motors().commands == []
        assert surefoot("doctor", "--robot", "h1_2", "--policy", "h1_2_walk", "--namespace", prefix).returncode == 0
        assert stack.motors().commands == []
        assert surefoot("mode", "stand").stdout == "stand\n"

        joy = node.create_publisher(Joy, "joy", 1)
        presses = iter([0, 1] * 100)
        status = stack.wait_for(lambda s: joy.publish(Joy(buttons=[next(presses)])) or s.mode == "run", 8)
        assert status.mode == "run"
        for kind, speed in ((Twist, 0.2), (TwistStamped, 0.4)):
            message, publisher = kind(), node.create_publisher(kind, "cmd_vel", 1)
            getattr(message, "twist", message).linear.x = speed
            status = stack.wait_for(lambda s, p=publisher, m=message, v=speed: p.publish(m) or s.velocity[0] == v, 8)
            assert (status.velocity[0], status.velocity_source) == (speed, "cmd_vel")
            node.destroy_publisher(publisher)

        joints, frames = first(stack, JointState, "joint_states"), first(stack, TFMessage, "/tf").transforms[0]
        assert joints.name[3] == "left_knee_joint" and 0 < joints.position[3] < 1.5
        assert (frames.header.frame_id, frames.child_frame_id) == (f"{prefix}/odom", f"{prefix}/pelvis")
        assert 0.9 < frames.transform.translation.z < 1.1
        assert "payload" in [value.key for value in first(stack, DiagnosticArray, "/diagnostics").status[0].values]
        described = stack.client.call(DescribeParameters, "policy_1/describe_parameters", names=["max_tilt"])
        assert "fall" in described.descriptors[0].description

        (tmp_path / "next.policy").write_bytes(content := find_policy("h1_2_walk").read_bytes())
        (tmp_path / "cut.policy").write_bytes(content[:9000])
        assert_refused(surefoot("swap", tmp_path / "cut.policy"), "truncated")
        assert_refused(surefoot("swap", "anymal_moral_plus"), "not h1_2")
        assert surefoot("swap", "next.policy", "--shadow", cwd=tmp_path).returncode == 0
        assert "left_knee_joint" in surefoot("status").stdout
        assert surefoot("swap", tmp_path / "next.policy").stdout == "next is in control\n"
        assert surefoot("rollback").stdout == "h1_2_walk is in control\n"
        assert surefoot("swap", tmp_path / "next.policy").returncode == 0
        time.sleep(1.5)
        os.kill(status.pid, signal.SIGKILL)
        assert stack.wait_for(lambda s: s.mode == "reserve").policy == "next", "the standby learnt of the swap"
        assert not stack.motors().fallen

        assert surefoot("stop").returncode == 0
        assert stack.wait_for(lambda s: s.mode == "damp").mode == "damp"


def test_commands_reach_a_stack_without_ros_on_its_machine_and_by_ros_from_another(tmp_path):
    def caller(packet=None):
        with stack.folder.socket_path() as path:
            (line := socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)).connect(str(path))
        line.settimeout(10)
        if packet:
            line.send(packet)
        return line

    with LiveStack("h1_2", "h1_2_walk", autostart=False) as stack, ExitStack() as lines:
        here = surefoot("status", "--json", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
        assert "rclpy" not in here.stderr
        afar = {"env": os.environ | {"SUREFOOT_RUNTIME_DIR": str(tmp_path)}}
        there = surefoot("status", "--json", "--namespace", stack.folder.namespace, **afar)
        assert json.loads(there.stdout).keys() == json.loads(here.stdout).keys()
        assert surefoot("mode", "stand", "--namespace", stack.folder.namespace, **afar).stdout == "stand\n"
        assert_refused(surefoot("swap", "a\x1b.policy"), "printable")

        silent = [lines.enter_context(caller()) for _ in range(17)]
        for packet in (b"\xff", b"[" * 9999, b'["fly", {}]', b'["set_mode", {"mode": 1}]', b'["swap", {"x": ""}]'):
            assert lines.enter_context(caller(packet)).recv(99) == b""
        assert len(select.select(silent, [], [], 0)[0]) >= 1, "callers that never ask are not kept without end"
        caller(b'["status", {}]').close()
        after = json.loads(surefoot("status", "--json").stdout)
        assert (after["mode"], after["pid"]) == ("stand", json.loads(here.stdout)["pid"])


def test_a_client_that_cannot_be_answered_holds_up_no_tick():
    from rclpy.qos import DurabilityPolicy, QoSProfile
    from surefoot_msgs.srv import SetMode

    with LiveStack("h1_2", "h1_2_walk") as stack:
        # Its requests arrive, but its reader never matches: a new client is like that for a moment.
        unmatched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        client = stack.client.node.create_client(SetMode, "surefoot/set_mode", qos_profile=unmatched)
        before = stack.client.status().pid
        assert until(
            lambda: client.call_async(SetMode.Request(mode="fly")) and (time.sleep(0.3) or "fly" in stack.log), 10
        )
        time.sleep(0.5)
        assert (stack.set_mode("reserve").accepted, stack.client.status().pid) == (True, before)


def test_an_answer_is_repeated_until_its_client_has_been_discovered():
    def send_response(response, header):
        sent.append(response)
        if len(sent) < 3:
            warnings.warn("failed to send response (timeout)", RuntimeWarning, stacklevel=1)

    sent, requests = [], iter([("request", "header")])
    handle = SimpleNamespace(service_take_request=lambda _: next(requests, (None, None)))
    kind = SimpleNamespace(Request=None, Response=str)
    service = SimpleNamespace(handle=handle, srv_type=kind, callback=lambda *_: "yes", send_response=send_response)
    for _ in range(5):
        serve_requests(SimpleNamespace(services=[service]))
    assert sent == ["yes"] * 3


def test_a_request_that_got_no_answer_is_never_made_twice():
    folder = StackFolder("deaf")
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener, folder.socket_path() as path:
        listener.bind(str(path))
        listener.listen()
        folder.active.acquire()
        with ThreadPoolExecutor() as pool:
            typed = pool.submit(surefoot, "rollback", "--namespace", "deaf")
            with listener.accept()[0] as line:
                assert json.loads(line.recv(99)) == ["rollback", {}]
        folder.active.release()
        assert_refused(typed.result(), "did not answer")
        assert not select.select([listener], [], [], 0)[0]


def test_a_stop_survives_the_death_of_both_policy_nodes():
    with LiveStack("anymal_c", "anymal_moral_plus") as stack:
        stack.set_mode("damp")
        pids = [stack.folder.standby.holder(), stack.folder.active.holder()]
        for pid in pids:
            os.kill(pid, signal.SIGKILL)
        until(lambda: stack.folder.active.holder() not in (0, *pids), 10)
        time.sleep(1)
        assert stack.client.status().mode == "damp" and stack.motors().damped_at < np.inf


@contextmanager
def real_topics_of(robot):
    """Yields a function that tells whether anything has been heard, or offered, on the real robot's topics."""
    if robot == "h1_2":
        from policy_nodes.links.unitree_bus import Bus

        bus = Bus(Settings(link="hardware", interface="lo"), "/")
        readers = [bus.reader(topic) for topic in (bus.states, bus.commands)]
        yield lambda _: any(reader.take() for reader in readers)
    else:
        topics = ("/state_estimator/anymal_state", "/motion_control_manager/actuator_commands")
        yield lambda node: any(node.count_publishers(topic) + node.count_subscribers(topic) for topic in topics)


@pytest.mark.parametrize(
    ("robot", "policy", "topic"),
    [("h1_2", "h1_2_walk", "rt/lowcmd"), ("anymal_c", "anymal_ppal", "/motion_control_manager/actuator_commands")],
)
def test_a_simulated_stack_sends_nothing_on_the_real_robots_topics(robot, policy, topic, monkeypatch):
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")
    monkeypatch.delenv("FASTDDS_DEFAULT_PROFILES_FILE", raising=False)
    with ExitStack() as contexts:
        heard = contexts.enter_context(real_topics_of(robot))
        stack = contexts.enter_context(LiveStack(robot, policy, command_topic=topic))
        time.sleep(1)
        assert len(stack.motors().commands) > 50 and not heard(stack.client.node)
        sockets = [
            each for pid in stack.folder.read("processes").values() for each in psutil.Process(pid).net_connections()
        ]
        assert sockets and {each.laddr.ip for each in sockets} <= {"127.0.0.1", "0.0.0.0"}
        assert robot == "h1_2" or {each.laddr.ip for each in sockets} == {"127.0.0.1"}


@pytest.mark.parametrize(
    ("robot", "policy", "faults"),
    [
        (
            "h1_2",
            "h1_2_walk",
            (
                "one corrupt sample",
                "second writer, while running",
                "policy node frozen",
                "policy gives NaN",
                "SIGINT",
            ),
        ),
        (
            "anymal_c",
            "anymal_ppal",
            ("second writer, while running", "policy node killed", "map stops", "stop topic"),
        ),
    ],
)
def test_rows_of_the_drill(robot, policy, faults):
    """The drill's own verdicts include reaction times, which a busy test machine cannot promise."""
    responses = {row.fault: result for row, result in run_drill(robot, policy, None, faults)}
    expected = {
        "one corrupt sample": "run: no fault",
        "SIGINT": "stopped walking",
        "second writer, while running": "run: another",
    }
    for fault, result in responses.items():
        damped = fault == "stop topic"
        assert result.response.startswith(expected.get(fault, "damp" if damped else "reserve")), fault
        assert damped or result.stayed_up
    assert set(responses) == set(faults)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--robot h2 --policy h1_2_walk", "unknown robot 'h2'; choose from: a1, anymal_b"),
        ("--robot anymal_c --policy h1_2_walk", "a policy for h1_2, not anymal_c"),
        ("--robot h1_2", "--policy"),
        ("--robot h1_2 --policy h1_2_walk --link radio", "'sim', 'hardware'"),
        ("--robot h1_2 --policy absent.policy", "cannot read absent.policy"),
        ("--robot h1_2 --policy h1_2_walk --terrain moon", "unknown terrain"),
        ("--robot anymal_c --policy anymal_ppal --payload 1 1", "0 hands"),
        ("--robot h1_2 --policy h1_2_walk --namespace 9", "no ROS namespace"),
        ("--robot h1_2 --policy h1_2_walk --link hardware", "--interface"),
        ("--robot h1_2 --policy h1_2_walk --link hardware --interface absent0", "unknown network interface"),
        ("--robot h1_2 --policy h1_2_walk --link hardware --interface lo --velocity 1 0 0", "simulation only"),
    ],
)
def test_a_wrong_start_is_one_clear_error(flags, cause):
    assert_refused(surefoot("run", *flags.split()), cause)


def test_a_missing_compiler_is_named(tmp_path):
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "CXX": "no-such-compiler"}
    assert_refused(surefoot("interfaces", env=environment), "C++ compiler", "build-essential")


def test_help_lists_every_command_and_imports_none():
    result = surefoot("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert all(len(line.split()) > 3 for line in result.stdout.splitlines()[4:]) and "rollback" in result.stdout
    assert not any(name in result.stderr for name in ("policy_nodes", "policy_training", "numpy"))
    assert_refused(surefoot("walk"), "unknown command", "run")


def test_a_runtime_folder_that_others_can_write_to_is_refused(tmp_path):
    tmp_path.chmod(0o777)
    assert_refused(surefoot("stop", env=os.environ | {"SUREFOOT_RUNTIME_DIR": str(tmp_path)}), "others can write")


def test_a_nearly_full_disk_ends_the_recording_and_nothing_else(tmp_path, monkeypatch):
    from policy_nodes.recorder import node as recorder

    node, signals, said = new_node("recorder", []), SimpleNamespace(ending=False), []
    monkeypatch.setattr(recorder.shutil, "disk_usage", lambda _: SimpleNamespace(free=10**6))
    logger = SimpleNamespace(error=lambda text: said.append(text) or setattr(signals, "ending", True))
    monkeypatch.setattr(node, "get_logger", lambda: logger)
    recorder.main(node, Settings(policy="h1_2_walk", record=str(tmp_path)), load_robot("h1_2"), signals)
    node.destroy_node()
    assert "nearly full" in said[0] and Bag(tmp_path).topics() == {"/surefoot/tick": "surefoot_msgs/msg/Tick"}
