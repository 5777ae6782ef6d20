"""`--link hardware` across a virtual cable, between two network namespaces that lead nowhere else."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from policy_nodes.bringup.folder import StackFolder
from policy_nodes.bringup.supervisor import end_with_parent
from policy_nodes.ros.client import until

pytestmark = pytest.mark.skipif(
    not shutil.which("ip") or subprocess.run(["unshare", "--net", "true"], check=False).returncode != 0,
    reason="network namespaces need root and iproute2",
)
HERE = Path(__file__).parent


@pytest.fixture
def start_on(tmp_path):
    """Starts a Python program on host 0 or 1, in the environment of a user who has set nothing up."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(("FAST", "ROS_AUTO"))}
    started = [subprocess.Popen(["unshare", "--net", "sleep", "300"], preexec_fn=end_with_parent()) for _ in range(2)]
    assert until(lambda: all(Path(f"/proc/{host.pid}/comm").read_text() == "sleep\n" for host in started), 5)
    hosts = [["nsenter", "--net", "--target", str(host.pid)] for host in started]
    subprocess.run([*hosts[0], *f"ip link add cable type veth peer cable netns {started[1].pid}".split()], check=True)
    for number, host in enumerate(hosts):
        lines = f"addr add 10.9.9.{number + 1}/24 dev cable\nlink set dev cable up\nlink set lo up\n"
        subprocess.run([*host, "ip", "-batch", "-"], input=lines, text=True, check=True)
    time.sleep(1)  # For the carrier.

    def start(host, *words):
        command = [*hosts[host], sys.executable, *map(str, words)]
        apart = {"SUREFOOT_RUNTIME_DIR": str(tmp_path / "other_host")} if host else {}
        started.append(subprocess.Popen(command, env=env | apart, preexec_fn=end_with_parent()))
        return started[-1]

    yield start
    for process in reversed(started):
        process.terminate()
        process.wait(20)


@pytest.mark.parametrize("robot", ["anymal_c", "h1_2"])
def test_a_robot_on_another_host_is_heard_and_commanded(start_on, robot, tmp_path):
    report = tmp_path / "report.json"
    if robot == "h1_2":
        start_on(1, HERE / "sdk_robot.py", 0, "plain", report, "cable")
        flags = "--policy h1_2_walk --interface cable"
    else:
        start_on(1, HERE / "ros_robot.py", report)
        flags = "--policy anymal_moral_plus"
    start_on(0, "-m", "surefoot", *f"run --robot {robot} --link hardware --no-console {flags}".split())
    assert until(lambda: StackFolder("/").standby.holder() and report.exists(), 60)
    assert until(lambda: start_on(0, "-m", "surefoot", "mode", "stand").wait(30) == 0, 20)
    assert until(lambda: json.loads(report.read_text())["commands"] > 10, 5)
    os.kill(StackFolder("/").active.holder(), signal.SIGKILL)
    assert start_on(1, "-m", "surefoot", "status").wait(30) == 0
    before = json.loads(report.read_text())["commands"]
    assert until(lambda: json.loads(report.read_text())["commands"] > before + 10, 5), "the standby goes on"
