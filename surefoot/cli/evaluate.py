"""The command that measures a policy."""

from pathlib import Path
from statistics import mean
from typing import Any

from surefoot.cli.report import print_json, print_table
from surefoot_core.errors import SurefootError


def evaluate(
    policy: str,
    /,
    robot: str | None = None,
    drive: str = "own",
    payload: tuple[float, float] = (0.0, 0.0),
    seconds: float = 5.0,
    rises: tuple[float, ...] = (0.10, 0.14, 0.18, 0.22, 0.26),
    trials: int | None = None,
    no_sweep: bool = False,
    plot: Path | None = None,
    json: bool = False,
) -> None:
    """Measure a policy in simulation: velocity tracking, stairs and bad maps, or its motions.

    Args:
        policy: A policy file, or the name of a shipped policy.
        robot: A shipped robot, or the path of a description, MJCF or URDF. The default is the policy's own.
        drive: `own` for the description's, `pd` for an ideal one, or the .npz of an actuator network.
        payload: kg in the left and the right hand.
        seconds: For each of the seven velocity commands.
        rises: Metres, of the steps. Give none to skip the stairs. A biped skips them.
        trials: For each rise and tread (7); or for each motion with random payloads (20).
        no_sweep: Skip the map's noise and offset; or for motions, the fixed payloads and the shuffled latent.
        plot: A .png, .svg or .pdf file to draw the results in.
        json: Print the results as JSON.
    """
    from rich.console import Console
    from rich.progress import track

    from surefoot.cli.policies import policy_and_robot
    from surefoot.evaluation import plans
    from surefoot.evaluation.trials import Subject

    if not (
        2 <= seconds <= 3600 and 1 <= (1 if trials is None else trials) <= 100 and all(0 < rise <= 1 for rise in rises)
    ):
        raise SurefootError("--seconds must be 2 to 3600, --trials 1 to 100, and each rise above 0 and at most 1 m")
    if plot and plot.suffix not in (".png", ".svg", ".pdf"):
        raise SurefootError(f"--plot must end in .png, .svg or .pdf, not {plot.name}")
    subject = Subject(*policy_and_robot(policy, robot), drive, payload)
    if performs := bool(subject.policy.motions):
        work = plans.motion_plan(subject, trials or 20, not no_sweep)
    else:
        work = plans.walking_plan(subject, seconds, rises, trials or 7, not no_sweep)
    results: dict[str, Any] = {name: {} for name in work}
    jobs, console = [(name, case) for name, (cases, _) in work.items() for case in cases], Console(stderr=True)
    for name, case in track(jobs, "evaluating", console=console, transient=True, disable=not console.is_terminal):
        results[name][str(case)] = work[name][1](case)
    if plot:
        from surefoot.evaluation.plots import draw, draw_motions

        (draw_motions if performs else draw)(results, f"{Path(policy).stem} on {subject.robot.name}", plot)
    if json:
        print_json(results)
    else:
        (_print_motions if performs else _print_walking)(results)


def _figures(row: dict[str, Any]) -> list[Any]:
    return [f"{cell:.3f}" if isinstance(cell, float) else "-" if cell is None else cell for cell in row.values()]


def _print_motions(results: dict[str, Any]) -> None:
    header = ("finished", "falls", "return", "joints, rad", "drop, m", "one leg, s", "foot high, s", "payload, kg")
    rows = [(motion, case, *_figures(row)) for motion, cases in results.items() for case, row in cases.items()]
    print_table(rows, ("motion", "kg in the hands", *header))


def _print_walking(results: dict[str, Any]) -> None:
    from surefoot.evaluation.measures import TREADS
    from surefoot.evaluation.plans import SWEEP_RISE

    header = ("ground", "error, m/s", "of 1 s means", "yaw, rad/s", "estimate, m/s", "drift at zero, m", "falls")
    print_table([(ground, *_figures(row)) for ground, row in results["tracking"].items()], header)
    if results["stairs"]:
        print()
        rows = [(rise, *(f"{s:.0%}" for s in (mean(row), *row))) for rise, row in results["stairs"].items()]
        print_table(rows, ("rise, m", "success", *(f"tread {tread}" for tread in TREADS)))
    for name in ("map_noise", "map_offset"):
        if results[name]:
            print()
            header_row = (f"{name.replace('_', ' ')}, m", *results[name])
            print_table([(f"success on {SWEEP_RISE} m", *(f"{s:.0%}" for s in results[name].values()))], header_row)
