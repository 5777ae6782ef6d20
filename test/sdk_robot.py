"""A motionless H1-2, made of Unitree's SDK alone: sdk_robot.py DOMAIN KIND REPORT INTERFACE."""

import json
import sys
import time
from pathlib import Path

from cyclonedds.idl._typesupport.DDS import XTypes
from unitree_sdk2py.core.channel import ChannelFactoryInitialize, ChannelPublisher, ChannelSubscriber
from unitree_sdk2py.idl.default import unitree_hg_msg_dds__LowCmd_, unitree_hg_msg_dds__LowState_
from unitree_sdk2py.idl.unitree_hg.msg.dds_ import LowCmd_, LowState_
from unitree_sdk2py.rpc.server import Server
from unitree_sdk2py.utils.crc import CRC

domain, kind, report = int(sys.argv[1]), sys.argv[2], Path(sys.argv[3])
seen = {"commands": 0, "wrong_crc": 0, "mode_machine": None, "releases": 0}


def take_command(command):
    if command.motor_cmd[0].mode:
        seen["commands"] += 1
        seen["wrong_crc"] += command.crc != CRC().Crc(command)
        seen["mode_machine"] = command.mode_machine


def release(_):
    seen["releases"] += 1
    return 0, ""


if kind == "cyclone_0_10":  # That release has no wheel for every Python, so describe types as it does.
    XTypes.TK_UINT8 = XTypes.TK_BYTE
ChannelFactoryInitialize(domain, sys.argv[4])
states, others = ChannelPublisher("rt/lowstate", LowState_), ChannelPublisher("rt/lowcmd", LowCmd_)
commands = ChannelSubscriber("rt/lowcmd", LowCmd_)
states.Init()
others.Init()
commands.Init(take_command, 10)
if kind == "built_in":
    server = Server("motion_switcher")
    server._RegistHandler(
        1001, lambda _: (0, json.dumps({"form": "0", "name": "" if seen["releases"] else "ai"})), False
    )
    server._RegistHandler(1003, release, False)
    server.Start()

state = unitree_hg_msg_dds__LowState_()
state.imu_state.quaternion, state.mode_machine = [1.0, 0.0, 0.0, 0.0], 6
state.motor_state[16].q = state.motor_state[23].q = 1.2
for tick in range(1, 15_000):
    if kind != "bare_simulator":
        state.tick = tick
        state.crc = CRC().Crc(state)
    states.Write(state)
    if tick % 10 == 0:
        if kind == "silent_writer":
            others.Write(unitree_hg_msg_dds__LowCmd_())
        report.with_suffix(".new").write_text(json.dumps(seen))
        report.with_suffix(".new").replace(report)
    time.sleep(0.004)
