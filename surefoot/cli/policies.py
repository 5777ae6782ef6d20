"""Commands on policy files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from tyro.conf import UseAppendAction

from surefoot.cli.report import print_json, print_table
from surefoot_core.errors import SurefootError

if TYPE_CHECKING:
    from surefoot.policy.file import PolicyFile
    from surefoot_core.robot import Robot


def _read(name: str) -> "PolicyFile":
    from surefoot.policy.file import PolicyFile, find_policy

    return PolicyFile.read(find_policy(name))


def policy_and_robot(policy: str, robot: str | None) -> "tuple[PolicyFile, Robot]":
    """A verified policy file, and the robot that was named or else the policy's own."""
    from surefoot.policy.controller import Controller
    from surefoot.robots import robot_for

    return _read(policy), robot_for(Controller.load(policy), robot)


def report_rehearsal(policy: "PolicyFile", path: Path, json: bool) -> None:
    """Print the verdict, and fail if the rehearsal did."""
    rehearsal = policy.manifest.rehearsal
    assert rehearsal is not None
    if json:
        print_json({"policy": str(path), "passed": rehearsal.passed, "rehearsal": rehearsal.model_dump()})
    elif rehearsal.passed:
        print(f"{path}: hashes and trace verified; rehearsal passed on {rehearsal.robots[-1]}: {rehearsal.summary}")
    if not rehearsal.passed:
        raise SurefootError(
            f"{path} failed its rehearsal: {rehearsal.summary}.\nCheck its robot, joint order, scales and gains."
        )


def import_(
    source: Path,
    /,
    robot: str,
    out: Path,
    config: Annotated[list[Path], UseAppendAction] = [],  # noqa: B006 - tyro shows and copies the default.
    preset: str | None = None,
    json: bool = False,
) -> None:
    """Make a policy file from another tool's export, and rehearse it.

    Args:
        source: An ONNX or TorchScript network, or a folder with one network and its configuration.
        robot: A shipped robot, or the path of a description, MJCF or URDF.
        out: The policy file to write.
        config: The export's configuration, or a description. Repeat it to add the facts that an export lacks.
        preset: A shipped description.
        json: Print the result as JSON.
    """
    from surefoot.importers.convert import import_policy
    from surefoot.robots import load_robot
    from surefoot.simulation.rehearsal import rehearsed

    if out.suffix != ".policy":
        raise SurefootError(f"--out must end in .policy, so that it cannot replace a source file, not {out.name}")
    body = load_robot(robot)
    policy = rehearsed(import_policy(source, body, config, preset), body)
    policy.write(out)
    report_rehearsal(policy, out, json)


def inspect(policy: str, /, json: bool = False) -> None:
    """Show what a policy file holds.

    Args:
        policy: A policy file, or the name of a shipped policy.
        json: Print the whole manifest as JSON.
    """
    from surefoot.policy.summary import summarise

    content = _read(policy)
    if json:
        print_json(content.manifest.model_dump(mode="json"))
    else:
        print_table(summarise(content).items())


def diff(first: str, second: str, /, json: bool = False) -> None:
    """Show how two policies differ.

    Args:
        first: A policy file, or the name of a shipped policy.
        second: Another.
        json: Print the differences as JSON.
    """
    from surefoot.policy.summary import differences

    found = differences(_read(first), _read(second))
    if json:
        print_json(found)
    elif found:
        print_table([(what, *values) for what, values in found.items()], ("", Path(first).stem, Path(second).stem))
    else:
        print("They do not differ.")


def check(policy: str, /, robot: str | None = None, save: bool = False, json: bool = False) -> None:
    """Verify a policy's hashes and trace, and rehearse it in simulation.

    Args:
        policy: A policy file, or the name of a shipped policy.
        robot: The robot to rehearse on, if not the policy's own shipped one.
        save: Record the result in the file, where `run --link hardware` and `swap` look for it.
        json: Print the result as JSON.
    """
    from surefoot.policy.file import find_policy
    from surefoot.simulation.rehearsal import rehearsed

    checked = rehearsed(*policy_and_robot(policy, robot))
    if save:
        checked.write(find_policy(policy))
    report_rehearsal(checked, find_policy(policy), json)
