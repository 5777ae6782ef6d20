"""Unitree's `unitree_hg` LowState and LowCmd, as NumPy views of their CDR bytes."""

import math
import struct
import zlib
from typing import Any

import numpy as np

from surefoot_core.arrays import Array
from surefoot_core.sample import CorruptSampleError, Gamepad, Sample, Vitals, check_readings
from surefoot_core.state import JointCommand, RobotState

MOTOR_SLOTS = 35
CDR_HEADER = b"\0\1\0\0"
BUTTONS = ("R1", "L1", "start", "select", "R2", "L2", "F1", "F2", "A", "B", "X", "Y", "up", "right", "down", "left")
TEMPERATURE_LIMITS = np.array([85.0, 120.0])
"""[deg C] of the casing and the winding."""

_REMOTE = struct.Struct("<2xHff8xf")
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_IMU = [
    ("quaternion", "<f4", 4),
    ("gyroscope", "<f4", 3),
    ("accelerometer", "<f4", 3),
    ("rpy", "<f4", 3),
    ("temperature", "<i2"),
]
_MOTOR_STATE = [
    ("mode", "u1"),
    *((name, "<f4") for name in ("q", "dq", "ddq", "tau_est")),
    ("temperature", "<i2", 2),
    ("vol", "<f4"),
    ("sensor", "<u4", 2),
    ("motorstate", "<u4"),
    ("reserve", "<u4", 4),
]
_MOTOR_CMD = [("mode", "u1"), *((name, "<f4") for name in ("q", "dq", "tau", "kp", "kd")), ("reserve", "<u4")]
_MODES = [("mode_pr", "u1"), ("mode_machine", "u1")]
_TAIL = [("reserve", "<u4", 4), ("crc", "<u4")]


def _leaves(dtype: np.dtype[Any], offset: int = 0) -> list[tuple[int, int]]:
    """The offset and size of every number in a C struct."""
    if dtype.subdtype:
        item, shape = dtype.subdtype
        return [leaf for i in range(math.prod(shape)) for leaf in _leaves(item, offset + i * item.itemsize)]
    if dtype.fields:
        return [leaf for field in dtype.fields.values() for leaf in _leaves(field[0], offset + field[1])]
    return [(offset, dtype.itemsize)]


class Format:
    """One message type. Its CRC covers the padded C struct, which CDR packs differently."""

    def __init__(self, fields: list[Any]) -> None:
        self.dtype = np.dtype(fields, align=True)
        # Padding reads the header's first byte, a zero, whatever a sender left in its own padding.
        self._source = np.zeros(self.dtype.itemsize, np.intp)
        self.size = len(CDR_HEADER)
        for offset, size in _leaves(self.dtype):
            self.size += -self.size % size
            self._source[offset : offset + size] = range(self.size, self.size + size)
            self.size += size
        self._crc_order = self._source[:-4].reshape(-1, 4)[:, ::-1].ravel()

    def crc(self, wire: Array) -> bytes:
        """The last four bytes that a message should have. zlib's CRC is Unitree's with the bits reversed."""
        crc = zlib.crc32(wire.take(self._crc_order).tobytes().translate(_REVERSED_BITS)) ^ 0xFFFFFFFF
        return crc.to_bytes(4, "big").translate(_REVERSED_BITS)

    def unpack(self, message: bytes) -> Any:
        """All fields, as a NumPy record."""
        return np.frombuffer(message, np.uint8).take(self._source).view(self.dtype)[0]

    def pack(self, record: Array) -> bytes:
        """The message for a record of `dtype`, with its CRC."""
        wire = np.zeros(self.size, np.uint8)
        wire[self._source] = np.frombuffer(record.tobytes(), np.uint8)
        wire[:4] = tuple(CDR_HEADER)
        return wire[:-4].tobytes() + self.crc(wire)

    def offsets(self, *path: str) -> Array:
        """Where the numbers of a field are in a message [bytes]."""
        record = np.zeros(1, self.dtype)
        field = record
        for name in path:
            field = field[name]
        start = field.ctypes.data - record.ctypes.data
        places: Array = self._source[start + np.tensordot(field.strides, np.indices(field.shape), 1)][0]
        return places

    def defect(self, message: bytes, wire: Array, crc_optional: bool) -> str | None:
        """Why a message cannot be trusted, if it cannot."""
        if len(message) != self.size or message[:2] != CDR_HEADER[:2]:
            return f"a message of {len(message)} bytes, not {self.size} bytes of little-endian CDR"
        sent = message[-4:]
        return None if sent == self.crc(wire) or (crc_optional and not any(sent)) else "a wrong CRC"


LOW_STATE = Format(
    [
        ("version", "<u4", 2),
        *_MODES,
        ("tick", "<u4"),
        ("imu", np.dtype(_IMU, align=True)),
        ("motor", np.dtype(_MOTOR_STATE, align=True), MOTOR_SLOTS),
        ("wireless_remote", "u1", 40),
        *_TAIL,
    ]
)
LOW_CMD = Format([*_MODES, ("motor", np.dtype(_MOTOR_CMD, align=True), MOTOR_SLOTS), *_TAIL])


def decode_remote(remote: bytes) -> Gamepad:
    """The buttons and sticks in a state's `wireless_remote`."""
    keys, left_x, right_x, left_y = _REMOTE.unpack_from(remote)
    buttons = frozenset(name for bit, name in enumerate(BUTTONS) if keys >> bit & 1) if keys else frozenset()
    return Gamepad(buttons, (left_y, -left_x, -right_x))


def encode_remote(pad: Gamepad) -> bytes:
    """The inverse of `decode_remote`."""
    keys = sum(1 << BUTTONS.index(name) for name in pad.buttons)
    return _REMOTE.pack(keys, -pad.sticks[1], -pad.sticks[2], pad.sticks[0]).ljust(40, b"\0")


class UnitreeCodec:
    """The controller's side of the protocol. It touches only the bytes that a tick needs."""

    def __init__(self, joint_names: tuple[str, ...], crc_optional: bool = False) -> None:
        """`crc_optional` also accepts a CRC of zero, which Unitree's own simulator sends."""
        self._names, self._crc_optional = joint_names, crc_optional
        joints = self._joints = len(joint_names)
        at = LOW_STATE.offsets
        readings = (
            at("motor", "q")[:joints],
            at("motor", "dq")[:joints],
            at("imu", "quaternion"),
            at("imu", "gyroscope"),
        )
        self._readings = np.concatenate(readings) // 4
        self._tick, self._mode_machine = int(at("tick")), int(at("mode_machine"))
        self._errors, self._remote = at("motor", "motorstate")[:joints] // 4, int(at("wireless_remote")[0])
        self._temperatures = at("motor", "temperature")[:joints] // 2
        record = np.zeros((), LOW_CMD.dtype)
        record["motor"]["mode"][:joints] = 1
        self._command = bytearray(LOW_CMD.pack(record))
        self._wire = np.frombuffer(self._command, np.uint8)
        stride = LOW_CMD.dtype["motor"].base.itemsize
        self._q, self._kp, self._kd = (
            np.ndarray(joints, "<f4", self._command, int(LOW_CMD.offsets("motor", name)[0]), stride)
            for name in ("q", "kp", "kd")
        )
        self._command_mode_machine = int(LOW_CMD.offsets("mode_machine"))

    def decode(self, message: bytes) -> Sample:
        """The joints and the IMU, in the IMU's own frame."""
        if defect := LOW_STATE.defect(message, np.frombuffer(message, np.uint8), self._crc_optional):
            raise CorruptSampleError(defect)
        readings = np.frombuffer(message, "<f4").take(self._readings)
        values, n = readings.astype(float), self._joints
        state = RobotState(values[:n], values[n:-7], values[-7:-3], values[-3:])
        check_readings(values, state)
        # The robot ignores commands that do not repeat its own type.
        self._command[self._command_mode_machine] = message[self._mode_machine]
        return Sample(state, int.from_bytes(message[self._tick : self._tick + 4], "little"), readings.tobytes())

    def vitals(self, message: bytes) -> Vitals:
        """The rest of a message that `decode` accepted."""
        errors = np.frombuffer(message, "<u4").take(self._errors)
        failed = int(errors.argmax())
        heat = np.frombuffer(message, "<i2").take(self._temperatures) / TEMPERATURE_LIMITS
        hottest = int(heat.argmax())
        return Vitals(
            f"{self._names[failed]} reports error {errors[failed]:#x}" if errors[failed] else None,
            heat.item(hottest),
            self._names[hottest // 2],
            decode_remote(message[self._remote :]),
        )

    def encode(self, command: JointCommand) -> bytes:
        """A LowCmd that addresses the ankles by pitch and roll."""
        self._q[:], self._kp[:], self._kd[:] = command.position, command.kp, command.kd
        self._command[-4:] = LOW_CMD.crc(self._wire)
        return bytes(self._command)
