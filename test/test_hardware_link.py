"""`--link hardware` on loopback, against a mock that uses only Unitree's own SDK."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import assert_refused, surefoot

from policy_nodes.bringup.folder import StackFolder
from policy_nodes.bringup.supervisor import end_with_parent
from policy_nodes.ros.client import until

DOMAIN = 57


@pytest.fixture
def robot(request, tmp_path):
    """Starts the mock and a stack. Yields a function that returns what the mock has seen."""
    report, parameters = tmp_path / "report.json", tmp_path / "parameters.yaml"
    parameters.write_text(f"/**: {{ros__parameters: {{unitree_domain: {DOMAIN}}}}}")
    flags = f"run --robot h1_2 --policy h1_2_walk --link hardware --interface lo --no-console --params {parameters}"
    commands = (
        [Path(__file__).with_name("sdk_robot.py"), str(DOMAIN), request.param, report, "lo"],
        ["-m", "surefoot", *flags.split()],
    )
    processes = [subprocess.Popen([sys.executable, *words], preexec_fn=end_with_parent()) for words in commands]
    until(lambda: StackFolder("/").standby.holder() and report.exists(), 60)
    time.sleep(1.5)
    yield lambda: time.sleep(0.5) or json.loads(report.read_text())
    for process in reversed(processes):
        process.terminate()
        process.wait(20)


@pytest.mark.parametrize("robot", ["built_in"], indirect=True)
def test_the_doctor_moves_nothing_and_the_built_in_controller_is_released_only_on_request(robot, tmp_path):
    flags = ["--robot", "h1_2", "--link", "hardware", "--interface", "lo", "--params", tmp_path / "parameters.yaml"]
    result = surefoot("doctor", *flags, "--policy", "anymal_ppal", "--json")
    remedies = {finding["check"]: finding["remedy"] for finding in json.loads(result.stdout)}
    assert result.returncode == 1 and not remedies["IMU"]
    assert "for this robot" in remedies["policy"] and "surefoot release" in remedies["other controllers"]
    assert "driver" in remedies["joints"] and "expected 500 Hz" in remedies["link"]
    assert_refused(surefoot("mode", "stand"), "built-in controller (ai)", "surefoot release")
    assert_refused(surefoot("release"), "--supported")
    assert (robot()["releases"], robot()["commands"]) == (0, 0)
    assert "released" in surefoot("release", "--supported").stdout
    assert surefoot("mode", "stand").returncode == 0
    seen = robot()
    assert seen["commands"] > 10 and (seen["wrong_crc"], seen["mode_machine"]) == (0, 6)
    assert_refused(surefoot("release", "--supported"), "only from idle")


@pytest.mark.parametrize("robot", ["silent_writer"], indirect=True)
def test_a_silent_service_is_no_release_while_the_motor_topic_is_busy(robot):
    assert_refused(surefoot("mode", "stand"), "another program", "rt/lowcmd")
    assert robot()["commands"] == 0


@pytest.mark.parametrize("robot", ["cyclone_0_10"], indirect=True)
def test_types_are_described_as_the_robot_describes_them(robot):
    assert surefoot("mode", "stand").returncode == 0 and robot()["commands"] > 10


@pytest.mark.parametrize("robot", ["bare_simulator"], indirect=True)
def test_a_simulator_without_crc_or_tick_is_driven_and_the_nodes_outlive_their_command(robot):
    folder = StackFolder("/")
    assert robot()["commands"] == 0, "hardware never arms itself"
    assert surefoot("mode", "stand").returncode == 0
    assert robot()["commands"] > 10 and json.loads(surefoot("status", "--json").stdout)["fault"] == ""
    pids = folder.read("processes").values()
    try:
        os.kill(folder.supervisor.holder(), signal.SIGKILL)
        before = robot()["commands"]
        assert "nothing will be restarted" in surefoot("status").stdout and robot()["commands"] > before
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGTERM)
    assert until(lambda: not StackFolder.running(), 10)
