import subprocess
import sys

import pytest

from policy_nodes.bringup.folder import StackFolder
from policy_nodes.bringup.supervisor import end_with_parent
from policy_nodes.ros.client import until
from surefoot_core.resources import share

pytest.importorskip("launch_ros", reason="launch_ros has no wheel; source a ROS 2 installation to run this")

LAUNCHER = """
import runpy, sys
from launch import LaunchDescription, LaunchService
from launch.actions import SetLaunchConfiguration

service = LaunchService(noninteractive=True)
settings = [SetLaunchConfiguration(*argument.split(":=")) for argument in sys.argv[2:]]
stack = runpy.run_path(sys.argv[1])["generate_launch_description"]()
service.include_launch_description(LaunchDescription([*settings, stack]))
sys.exit(service.run())
"""


def test_both_launch_files_walk_side_by_side_and_shut_down_cleanly(tmp_path, capfd):
    (tmp_path / "p.yaml").write_text("/**: {ros__parameters: {velocity: [0.5, 0.0, 0.0]}}")
    folders = {name: StackFolder(name) for name in ("anymal", "h1_2")}
    launchers = [
        subprocess.Popen(
            [
                sys.executable,
                "-c",
                LAUNCHER,
                share("launch", f"{name}.launch.py"),
                f"namespace:={name}",
                "params:=p.yaml",
            ],
            cwd=tmp_path,
            preexec_fn=end_with_parent(),
        )
        for name in folders
    ]
    try:
        assert until(lambda: all(folder.read("state").get("mode") == "run" for folder in folders.values()), 120)
        until(lambda: False, 3)
    finally:
        for launcher in launchers:
            launcher.send_signal(2)
    assert [launcher.wait(20) for launcher in launchers] == [0, 0]
    assert "process has died" not in "".join(capfd.readouterr())
    for folder in folders.values():
        trip = folder.read("trip")
        assert trip["distance"] > 1 and not trip["fell"] and folder.read("motors")["commands"][-1][1]
    assert StackFolder.running() == []
