import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from unitree_sdk2py.idl.unitree_hg.msg.dds_ import LowCmd_
from unitree_sdk2py.utils.crc import CRC

from surefoot import JointCommand
from surefoot.robots import load_robot
from surefoot_core.sample import CorruptSampleError, Gamepad
from surefoot_core.wire.unitree import BUTTONS, LOW_CMD, LOW_STATE, UnitreeCodec, decode_remote, encode_remote

JOINTS = load_robot("h1_2").joint_names


@pytest.fixture(scope="module")
def wire(data):
    return dict(np.load(data / "unitree_wire" / "open.npz"))


def state_message(**motor):
    record = np.zeros((), LOW_STATE.dtype)
    record["imu"]["quaternion"][0], record["mode_machine"] = motor.pop("w", 1.0), 6
    for name, value in motor.items():
        record["motor"][name][3] = value
    return LOW_STATE.pack(record)


@pytest.mark.parametrize(("kind", "layout"), [("state", LOW_STATE), ("cmd", LOW_CMD)])
def test_messages_match_the_vendors_byte_for_byte(wire, kind, layout):
    for i, expected in enumerate(wire[f"{kind}_bytes"]):
        record = np.zeros((), layout.dtype)
        for name in layout.dtype.names[:-1]:
            for part in layout.dtype[name].base.names or [None]:
                (record[name][part] if part else record[name])[...] = wire["_".join(filter(None, (kind, name, part)))][
                    i
                ]
        assert layout.pack(record) == expected.tobytes()
        assert layout.unpack(expected.tobytes())["crc"] == wire[f"{kind}_crc"][i]


def test_the_codec_reads_the_vendors_states(wire):
    codec = UnitreeCodec(JOINTS)
    for i, message in enumerate(wire["state_bytes"]):
        sample, remote = codec.decode(message.tobytes()), codec.vitals(message.tobytes()).remote
        assert_array_equal(sample.state.joint_position, wire["state_motor_q"][i, :27])
        assert_array_equal(sample.state.joint_velocity, wire["state_motor_dq"][i, :27])
        assert_array_equal(sample.state.orientation, wire["state_imu_quaternion"][i])
        assert_array_equal(sample.state.angular_velocity, wire["state_imu_gyroscope"][i])
        assert sample.clock == wire["state_tick"][i]
        lx, rx, _, ly = wire["remote_lx_rx_ry_ly"][i]
        assert remote.sticks == (ly, -lx, -rx)
        assert i >= 16 or remote.buttons == {BUTTONS[i]}


def test_the_vendors_sdk_accepts_our_commands():
    codec, rng = UnitreeCodec(JOINTS), np.random.default_rng(0)
    codec.decode(state_message())
    command = JointCommand(*rng.random((3, 27)).astype(np.float32))
    theirs = LowCmd_.deserialize(codec.encode(command))
    assert (theirs.crc, theirs.mode_machine, theirs.mode_pr) == (CRC().Crc(theirs), 6, 0)
    assert [motor.mode for motor in theirs.motor_cmd] == [1] * 27 + [0] * 8
    sent = [(motor.q, motor.kp, motor.kd, motor.dq, motor.tau) for motor in theirs.motor_cmd[:27]]
    assert_array_equal(np.transpose(sent), [command.position, command.kp, command.kd, np.zeros(27), np.zeros(27)])


@given(st.integers(4, LOW_STATE.size - 1), st.integers(0, 7))
def test_no_flipped_bit_changes_what_is_read(place, bit):
    codec, clean = UnitreeCodec(JOINTS), state_message(q=0.5)
    damaged = bytearray(clean)
    damaged[place] ^= 1 << bit
    try:
        codec.decode(bytes(damaged))
    except CorruptSampleError as error:
        assert "CRC" in str(error)  # noqa: PT017 - a flip in the padding is harmless, and passes.
    else:
        assert LOW_STATE.unpack(bytes(damaged)).tobytes() == LOW_STATE.unpack(clean).tobytes()


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (state_message(q=np.nan), "joint_position is not finite"),
        (state_message(dq=np.inf), "joint_velocity is not finite"),
        (state_message(q=1e20), "beyond any sensor"),
        (state_message(w=0.0), "unit quaternion"),
        (state_message()[:-4], "2088 bytes"),
        (state_message()[:-4] + bytes(4), "CRC"),
        (b"", "0 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_corrupt_state_is_refused_with_its_cause(message, cause):
    with pytest.raises(CorruptSampleError, match=cause):
        UnitreeCodec(JOINTS).decode(message)


def test_only_a_zero_crc_is_excused_for_a_simulator():
    codec = UnitreeCodec(JOINTS, crc_optional=True)
    assert codec.decode(state_message(q=0.5)[:-4] + bytes(4)).state.joint_position[3] == 0.5
    with pytest.raises(CorruptSampleError):
        codec.decode(state_message()[:-4] + b"\1\0\0\0")


def test_vitals_name_the_failed_and_the_hottest_motor():
    vitals = UnitreeCodec(JOINTS).vitals(state_message(motorstate=0x200, temperature=(30, 108)))
    assert vitals.motor_error == "left_knee_joint reports error 0x200"
    assert (vitals.hottest, vitals.heat) == ("left_knee_joint", 0.9)


@given(st.frozensets(st.sampled_from(BUTTONS)), st.tuples(*[st.floats(-1, 1, width=32)] * 3))
def test_the_remote_survives_the_wire(buttons, sticks):
    assert decode_remote(encode_remote(Gamepad(buttons, sticks))) == Gamepad(buttons, sticks)
