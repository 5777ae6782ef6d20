"""Commands that check a set-up before it is trusted."""

from dataclasses import asdict
from pathlib import Path
from typing import Literal

from policy_nodes.cli.start import DEMOS, settings_from
from surefoot.cli.report import print_json, print_table
from surefoot_core.errors import SurefootError


def doctor(
    robot: str,
    policy: str | None = None,
    link: Literal["sim", "hardware"] = "sim",
    interface: str | None = None,
    namespace: str = "/",
    reserve: str | None = None,
    map_topic: str | None = None,
    params: Path | None = None,
    json: bool = False,
) -> None:
    """Check a robot's set-up without moving it.

    Args:
        robot: A shipped robot, or the path of a description.
        policy: A policy to check against the robot.
        link: `hardware` listens to a real robot, and `sim` to a running simulation.
        interface: The network interface that leads to a Unitree robot.
        namespace: The stack's ROS namespace.
        reserve: The blind policy that would take over.
        map_topic: The GridMap topic.
        params: A ROS parameter file.
        json: Print the findings as JSON.
    """
    settings = settings_from(dict(locals()))

    from policy_nodes.doctor import examine

    findings = list(examine(settings, namespace))
    if json:
        print_json([asdict(finding) | {"ok": not finding.remedy} for finding in findings])
    else:
        rows = [
            (f.check, "ok" if not f.remedy else "FIX" if f.required else "note", f.found, f.remedy) for f in findings
        ]
        print_table(rows)
    if problems := [finding for finding in findings if finding.remedy and finding.required]:
        raise SurefootError(f"{problems[0].found}; {problems[0].remedy}")


def drill(
    robot: str = "anymal_c",
    policy: str | None = None,
    reserve: str | None = None,
    only: tuple[str, ...] = (),
    json: bool = False,
) -> None:
    """Run every fault on real processes, against the simulator. It takes about three minutes.

    Args:
        robot: A shipped robot, or the path of a description, MJCF or URDF.
        policy: A policy file. The default is the demo's.
        reserve: The blind policy that takes over.
        only: The faults to run, by the names that the drill prints.
        json: Print the results as JSON.
    """
    from rich.console import Console

    from policy_nodes.drill.drill import run_drill
    from surefoot.robots import load_robot

    results, progress = [], Console(stderr=True, markup=False, highlight=False)
    for row, result in run_drill(robot, policy or DEMOS[load_robot(robot).protocol]["policy"], reserve, only):
        results.append({"fault": row.fault} | asdict(result))
        progress.print(f"{row.fault}: {'passed' if result.passed else 'FAILED'}")
    if json:
        print_json(results)
    else:
        rows = [
            (
                r["fault"],
                "passed" if r["passed"] else "FAILED",
                "" if r["reaction"] is None else f"{r['reaction'] * 1000:.0f} ms",
                "yes" if r["stayed_up"] else "no",
                r["response"],
            )
            for r in results
        ]
        print_table(rows, ("fault", "result", "reaction", "stayed up", "response"))
    if failed := [result["fault"] for result in results if not result["passed"]]:
        raise SurefootError(f"the drill failed at: {', '.join(failed)}; do not run this set-up on hardware")
