import csv
import json
import os
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from mcap.reader import make_reader
from numpy.testing import assert_allclose
from rosbags import rosbag1, rosbag2
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from support import assert_refused, surefoot

from policy_nodes.drill.live_stack import LiveStack
from surefoot import Controller, RobotState, SurefootError
from surefoot.replay.moment import Event, Moment
from surefoot.replay.replay import Replay, replay
from surefoot.replay.report import write_report
from surefoot.replay.types import known_types
from surefoot.robots import load_robot
from surefoot.simulation.terrain import Terrain
from surefoot_core.robot.kinematics import Legs
from surefoot_core.wire.unitree import LOW_STATE

KEPT = Path(__file__).parent / "formats" / "version_1.mcap"
HEIGHT = Legs(load_robot("anymal_c")).height(load_robot("anymal_c").per_joint("stance"))
START, PERIOD = 1_700_000_000 * 10**9, 20_000_000


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """A run with a swap, a lost map, a killed policy node, and a killed recorder."""
    folder = tmp_path_factory.mktemp("recordings")
    with LiveStack("anymal_c", "anymal_moral_plus", velocity=(0.5, 0, 0), terrain="rough", record=folder) as stack:
        assert surefoot("swap", "anymal_ppal").returncode == 0
        stack.motors("no_map")
        stack.wait_for(lambda status: status.fault, 5)
        os.kill(stack.folder.active.holder(), signal.SIGKILL)
        time.sleep(1.5)
        os.kill(stack.pid_of("recorder"), signal.SIGKILL)
        time.sleep(4)
    return next(folder.iterdir())


def test_a_recording_replays_bit_for_bit_across_a_swap_faults_and_a_gap(recording):
    result = replay(recording)
    texts = " | ".join(event.text for event in result.events)
    assert result.first_difference is None and "bit for bit" in result.verdict
    assert "stale" in result.first_anomaly.text and "cut short" in texts
    # How long each stretch lasts depends on the machine, so none is given a length.
    openings = ("mode: run", "policy: anymal_ppal", "node died", "ticks are missing")
    starts = [next(event.time for event in result.events if words in event.text) for words in openings]
    compared = [moment.time for moment in result.moments if moment.target is not None and moment.recorded is not None]
    assert np.histogram(compared, [*starts, result.seconds])[0].all()
    assert result.moments[-2].target is not None and len(list(recording.iterdir())) == 2


def test_other_tools_can_read_a_recording(recording):
    finished = max(recording.iterdir())
    with AnyReader([finished]) as reader:
        connection, _, raw = next(reader.messages([c for c in reader.connections if c.topic.endswith("tick")]))
        assert len(reader.deserialize(raw, connection.msgtype).joint_position) == 12
    with finished.open("rb") as file:
        assert make_reader(file).get_header().profile == "ros2"


def test_another_policy_follows_a_recording_and_is_compared(recording, tmp_path):
    outputs = ["--out", tmp_path / "t.csv", "--report", tmp_path / "r.html"]
    assert_refused(
        surefoot("replay", recording, "--policy", "anymal_moral_plus", "--expect-within", 0.01, *outputs), "differ by"
    )
    assert (tmp_path / "t.csv").read_text().startswith("time,LF_HAA,LF_HFE")
    assert "First anomaly" in (tmp_path / "r.html").read_text()
    assert json.loads(surefoot("replay", recording, "--expect-within", 0, "--json").stdout)["largest_difference"] == 0
    assert_refused(surefoot("replay", recording, "--policy", "h1_2_walk"), "other joints")
    assert_refused(surefoot("replay", recording, "--out", max(recording.iterdir())), ".csv")


def test_format_version_1_still_replays():
    result = replay(KEPT)
    assert result.compared > 50 and result.largest_difference < 1e-4


@pytest.mark.parametrize("share", [0.0, 0.001, 0.2, 0.7, 0.9, 0.999])
def test_a_recording_cut_anywhere_replays_up_to_the_cut(tmp_path, share):
    content, cut = KEPT.read_bytes(), tmp_path / "cut.mcap"
    cut.write_bytes(content[: int(share * len(content))])
    if share < 0.5:
        with pytest.raises(SurefootError, match="cut short"):
            replay(cut, out=tmp_path / "t.csv")
        assert not (tmp_path / "t.csv").exists()
    else:
        result = replay(cut)
        assert result.compared and result.largest_difference < 1e-4 and "cut short" in result.events[-1].text


def build(types, name, /, **fields):
    """A message with zeros wherever no field is given. Nested messages are dicts."""

    def value(kind, detail, given):
        if kind.name == "NAME":
            return build(types, detail, **given or {})
        if kind.name == "BASE":
            return given if given is not None else "" if detail[0] == "string" else 0
        (item_kind, item), length = detail
        if item_kind.name == "NAME" or item[0] == "string":
            return [value(item_kind, item, each) for each in given or ()]
        return np.array(np.zeros(length * (kind.name == "ARRAY")) if given is None else given, item[0])

    return types.types[name](**{key: value(*about, fields.get(key)) for key, about in types.fielddefs[name][1]})


def write_bag(path, messages, types=None, compressed=False):
    """messages are (topic, type, time, fields or bytes). The suffix decides the format."""
    ros1 = path.suffix == ".bag"
    types = types or (get_typestore(Stores.ROS1_NOETIC) if ros1 else known_types())
    storage = rosbag2.StoragePlugin.MCAP if path.suffix == ".mcap" else rosbag2.StoragePlugin.SQLITE3
    writer = rosbag1.Writer(path) if ros1 else rosbag2.Writer(path, version=9, storage_plugin=storage)
    if compressed:
        writer.set_compression(rosbag2.CompressionMode.FILE, rosbag2.CompressionFormat.ZSTD)
    with writer:
        connections = {}
        for topic, kind, when, fields in messages:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=types)
            serialise = types.serialize_ros1 if ros1 else types.serialize_cdr
            writer.write(
                connections[topic],
                when,
                fields if isinstance(fields, bytes) else serialise(build(types, kind, **fields), kind),
            )
    return path


def axes(values, names="xyz"):
    return dict(zip(names, values, strict=True))


def joint_state_messages(names, q, dq, orientation, gyro, when):
    order = np.random.default_rng(0).permutation(len(names))
    joints = {"name": [names[i] for i in order], "position": q[order], "velocity": dq[order]}
    yield "/joint_states", "sensor_msgs/msg/JointState", when, joints
    yield (
        "/imu",
        "sensor_msgs/msg/Imu",
        when,
        {"orientation": axes(orientation, "wxyz"), "angular_velocity": axes(gyro)},
    )


def targets_in(path):
    rows = list(csv.reader(path.open()))
    return np.array(rows[1:], float)


@pytest.mark.parametrize(("suffix", "compressed"), [(".bag", False), (".db3", False), (".mcap", False), (".db3", True)])
def test_unitrees_trace_as_a_bag_replays_to_its_targets(data, imported, tmp_path, suffix, compressed):
    trace, messages = dict(np.load(data / "policies/unitree_rl_gym_h1_2/trace.npz")), []
    for i, when in enumerate((START + trace["time"] * 1e9).astype(np.int64).tolist()):
        state = [trace[key][i] for key in ("q", "dq", "base_quat", "base_ang_vel")]
        messages += joint_state_messages(trace["joint_names"].tolist(), *state, when)
        messages.append(("/cmd_vel", "geometry_msgs/msg/Twist", when, {"linear": {"x": 0.5}}))
    bag = write_bag(tmp_path / f"bag{suffix}", messages, compressed=compressed)
    if bag.is_dir() and not compressed:
        (bag / "metadata.yaml").unlink()
    replay(bag, imported("unitree"), tmp_path / "t.csv")
    assert_allclose(targets_in(tmp_path / "t.csv")[:, 1:13], trace["target"], atol=1e-4, rtol=0)


def standing_messages(times, policy="h1_2_walk", knee=lambda when: 0.0):
    controller = Controller.load(policy)
    for when in times:
        q = controller.stance + np.eye(27)[3] * knee(when)
        yield from joint_state_messages(controller.joint_names, q, 0 * q, (1, 0, 0, 0), (0, 0, 0), START + when)


@pytest.mark.parametrize("suffix", [".bag", ".db3"])
def test_another_tools_bag_replays_up_to_a_cut(tmp_path, suffix):
    bag = write_bag(tmp_path / f"b{suffix}", standing_messages(range(0, 200 * PERIOD, PERIOD)))
    content = (next(bag.glob("*.db3")) if bag.is_dir() else bag).read_bytes()
    (cut := tmp_path / f"cut{suffix}").write_bytes(content[: len(content) * 6 // 10])
    result = replay(cut, "h1_2_walk")
    assert 70 < result.replayed < 135 and "cut short" in result.events[-1].text


def test_an_input_outside_the_range_of_training_is_told_of_once(tmp_path):
    messages = standing_messages(range(0, 20 * PERIOD, PERIOD), knee=lambda when: 2.5 * (when >= 10 * PERIOD))
    events = replay(write_bag(tmp_path / "b.mcap", messages), "h1_2_walk").events
    assert [event.time for event in events if event.text.startswith("joint_position left the range")] == [0.2]


def test_each_tick_takes_the_newest_sample_and_never_a_later_one(tmp_path):
    messages = standing_messages(range(0, 10 * PERIOD, 7_000_000), knee=lambda when: when / 1e9)
    result = replay(write_bag(tmp_path / "b.mcap", messages), "h1_2_walk")
    seen = [moment.state.joint_position[3] - 0.36 for moment in result.moments]
    assert_allclose(seen, np.arange(10) * 20 // 7 * 0.007, atol=1e-9)


def test_gaps_corrupt_samples_and_a_clock_that_steps_back_are_reported_and_passed(tmp_path):
    times = [first + i * PERIOD for first in (0, 10**17, 10**9) for i in range(10)]
    messages = standing_messages(times, knee=lambda when: np.nan if when == PERIOD else 0.0)
    result = replay(write_bag(tmp_path / "b.mcap", messages), "h1_2_walk")
    found = [event.text for event in result.events if event.anomaly]
    assert [word in text for word, text in zip(("corrupt", "gap", "steps back"), found, strict=True)] == [True] * 3
    assert 29 <= result.replayed <= 35 and np.all(np.diff([moment.time for moment in result.moments]) > 0)


def test_ambiguous_topics_are_listed_with_the_flag_that_chooses(tmp_path):
    messages = list(standing_messages([0, PERIOD]))
    bag = write_bag(tmp_path / "b.mcap", [*messages, ("/imu2", *messages[-1][1:])])
    assert_refused(surefoot("replay", bag, "--policy", "h1_2_walk"), "--imu-topic: /imu, /imu2")
    assert replay(bag, "h1_2_walk", topics={"imu": "/imu"}).replayed == 2
    with pytest.raises(SurefootError, match="no joint LF_HAA"):
        replay(bag, "anymal_moral_plus", topics={"imu": "/imu"})
    with pytest.raises(SurefootError, match="name one with --policy"):
        replay(bag, topics={"imu": "/imu"})


def test_a_renamed_anymal_state_and_a_grid_map_serve_a_perceptive_policy(tmp_path):
    types, controller = known_types(), Controller.load("anymal_ppal")
    types.register({"lab_msgs/msg/AnymalState": types.fielddefs["anymal_msgs/msg/AnymalState"]})
    pose = {"header": {"frame_id": "odom"}, "pose": {"position": {"z": HEIGHT}, "orientation": {"w": 1.0}}}
    joints = {"name": controller.joint_names, "position": controller.stance, "velocity": np.zeros(12)}
    dims = [{"label": "column_index", "size": 50}, {"label": "row_index", "size": 50}]
    grid = {
        "header": {"frame_id": "odom"},
        "info": {"resolution": 0.1, "length_x": 5.0, "length_y": 5.0},
        "layers": ["elevation"],
    }
    grid["data"] = [{"layout": {"dim": dims}, "data": np.full(2500, 0.2)}]
    state = ("/state", "lab_msgs/msg/AnymalState", START, {"pose": pose, "joints": joints})
    with pytest.raises(SurefootError, match="lacks the GridMap"):
        replay(write_bag(tmp_path / "blind.mcap", [state], types), "anymal_ppal")
    result = replay(
        write_bag(tmp_path / "b.mcap", [("/map", "grid_map_msgs/msg/GridMap", START, grid), state], types),
        "anymal_ppal",
    )
    standing = RobotState(controller.stance, np.zeros(12), (1, 0, 0, 0), np.zeros(3), position=(0, 0, HEIGHT))
    assert_allclose(result.moments[0].target, controller.step(standing, (0, 0, 0), Terrain()).position, atol=1e-4)


def test_unitrees_low_state_is_read_in_the_pelvis_frame(tmp_path):
    types, record = known_types(), np.zeros((), LOW_STATE.dtype)
    types.register(get_types_from_msg("uint32[2] version", "unitree_hg/msg/LowState"))
    record["imu"]["quaternion"], record["motor"]["q"][12] = (np.cos(0.25), 0, 0, np.sin(0.25)), 0.5
    result = replay(
        write_bag(tmp_path / "b.db3", [("/lowstate", "unitree_hg/msg/LowState", START, LOW_STATE.pack(record))], types),
        "h1_2_walk",
    )
    assert_allclose(result.moments[0].state.orientation, (1, 0, 0, 0), atol=1e-6)


def test_every_other_bag_says_what_it_holds_and_lacks(data):
    bags = [*data.glob("bags/*/*.bag"), *(file.parent for file in data.glob("bags/**/metadata.yaml"))]
    assert len(bags) == 8
    for bag in bags:
        with pytest.raises(SurefootError, match=r"lacks an .*\nIt holds .*/msg/"):
            replay(bag, "anymal_ppal")


def test_names_stay_text_in_the_report_and_the_csv(tmp_path):
    hostile = "=1+1<script>$\\x$"
    result = Replay([hostile], events=[Event(0.0, hostile)])
    result.add(Moment(0.0, hostile, target=np.zeros(1)))
    write_report(result, hostile, tmp_path / "r.html")
    assert "<script>" not in (tmp_path / "r.html").read_text()
    name = Controller.load(KEPT.with_suffix(".policy")).joint_names[0]
    (tmp_path / "b.mcap").write_bytes(KEPT.read_bytes().replace(name.encode(), b"=" + name[1:].encode(), 1))
    replay(tmp_path / "b.mcap", out=tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().startswith(f"time,'={name[1:]},")
