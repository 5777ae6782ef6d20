"""The command that replays a bag."""

from dataclasses import asdict
from pathlib import Path

from surefoot.cli.report import print_json, print_table
from surefoot_core.errors import SurefootError

_MOST_EVENTS = 30


def replay(
    bag: Path,
    /,
    policy: str | None = None,
    out: Path | None = None,
    report: Path | None = None,
    expect_within: float | None = None,
    robot: str | None = None,
    state_topic: str | None = None,
    joints_topic: str | None = None,
    imu_topic: str | None = None,
    odometry_topic: str | None = None,
    velocity_topic: str | None = None,
    map_topic: str | None = None,
    json: bool = False,
) -> None:
    """Run a recording, or any bag of a robot's state, through a policy. It needs no ROS.

    Args:
        bag: A .mcap, .db3 or .bag file, or a folder of them.
        policy: A policy to follow the run. A recording of Surefoot's holds its own.
        out: A .csv file for the targets: time, then a column per joint.
        report: An .html file for the verdict and the timeline.
        expect_within: Fail if a target differs from the recorded one by more than this many radians.
        robot: The robot in another's bag, if the policy's own is not a shipped one.
        state_topic: The AnymalState or LowState, where a bag has several. `none` leaves a topic out.
        joints_topic: The JointState.
        imu_topic: The Imu.
        odometry_topic: The Odometry.
        velocity_topic: The Twist or TwistStamped that commanded the robot.
        map_topic: The GridMap.
        json: Print the result as JSON.
    """
    topics = {name.removesuffix("_topic"): value for name, value in locals().items() if "_topic" in name and value}
    for file, suffix in ((out, ".csv"), (report, ".html")):
        if file and file.suffix.lower() != suffix:
            raise SurefootError(f"{file} must end in {suffix}, so that it cannot replace a bag")

    from rich.console import Console
    from rich.progress import Progress

    from surefoot.replay.replay import replay as run

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("replaying", total=1)
        result = run(bag, policy, out, robot, topics, lambda share: progress.update(bar, completed=share))
    if report:
        from surefoot.replay.report import write_report

        write_report(result, bag.resolve().name, report)
    if json:
        names = ("verdict", "ticks", "seconds", "replayed", "compared", "largest_difference", "first_difference")
        print_json({name: getattr(result, name) for name in names} | {"events": list(map(asdict, result.events))})
    else:
        print_table(
            [(f"{event.time:.2f} s", event.text) for event in result.events[:_MOST_EVENTS]] or [("", "no events")]
        )
        print_table([(result.verdict,)])
    if expect_within is not None and not result.compared:
        raise SurefootError("--expect-within has nothing to compare: no recorded target could be replayed")
    if expect_within is not None and not result.largest_difference <= expect_within:
        raise SurefootError(f"targets differ by {result.largest_difference:.3g} rad, more than {expect_within:g}")
