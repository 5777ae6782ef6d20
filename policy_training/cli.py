"""The training companion's commands."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from surefoot_core.errors import SurefootError

_LOG_EVERY = 50
"""Iterations, where the output is not a terminal."""


@contextmanager
def _progress(samples: int, shown: bool) -> Iterator[Callable[[int, dict[str, float]], None]]:
    from rich.progress import Progress, TimeElapsedColumn

    iterations = count()
    with Progress(*Progress.get_default_columns(), TimeElapsedColumn(), disable=not shown) as progress:
        bar = progress.add_task("setting up", total=samples)

        def report(done: int, figures: dict[str, float]) -> None:
            line = (
                f"{done / 1e6:.1f}M samples, {figures['samples_per_second']:,.0f}/s, reward {figures['reward']:.2f}, "
                f"{figures['falls_per_minute']:.1f} falls/min"
            )
            progress.update(bar, completed=done, description=line)
            if not progress.console.is_terminal and next(iterations) % _LOG_EVERY == 0:
                print(f"{line}, {(samples - done) / figures['samples_per_second'] / 60:.0f} min left", flush=True)

        yield report


def train(
    recipe: str,
    /,
    out: Path | None = None,
    samples: int | None = None,
    seed: int | None = None,
    start_from: Path | None = None,
    threads: int | None = None,
) -> None:
    """Train a policy. The same command resumes an interrupted run.

    Args:
        recipe: A shipped recipe, or a YAML file.
        out: The run's folder, for its checkpoint and TensorBoard curves. The default is runs/RECIPE.
        samples: In place of the recipe's.
        seed: In place of the recipe's.
        start_from: An earlier run, or the name of a shipped policy, to fine-tune.
        threads: Per process. The default shares the cores among the processes.
    """
    from policy_training.recipe import load_recipe

    settings = load_recipe(recipe, samples=samples, seed=seed)
    run, leader = out or Path("runs", Path(recipe).stem), os.environ.get("RANK", "0") == "0"

    from policy_training.train import train as learn

    with _progress(settings.samples, leader) as report:
        done = learn(settings, run, start_from, threads, report)
    if leader:
        print(f"{run} has {done:,} samples. Next: surefoot export {run}")


def export(run: Path, /, robot: str | None = None, out: Path | None = None, json: bool = False) -> None:
    """Make a policy file from a training run, and rehearse it.

    Args:
        run: The folder that `surefoot train` wrote, or the name of a shipped policy.
        robot: The robot to export for. The default is the recipe's first reference.
        out: The policy file to write. The default is RUN.policy.
        json: Print the result as JSON.
    """
    from policy_training.checkpoint import Checkpoint
    from policy_training.export import export_policy
    from surefoot.cli.policies import report_rehearsal
    from surefoot.robots import load_robot
    from surefoot.simulation.rehearsal import rehearsed

    path = out or run.resolve().with_name(f"{run.resolve().name}.policy")
    if path.suffix != ".policy":
        raise SurefootError(f"--out must end in .policy, not {path.name}")
    checkpoint = Checkpoint.load(run)
    body = load_robot(robot or checkpoint.recipe.bodies.references[0])
    policy = rehearsed(export_policy(checkpoint, body), body)
    policy.write(path)
    report_rehearsal(policy, path, json)


def study(
    name: str,
    /,
    out: Path | None = None,
    samples: int | None = None,
    seeds: int | None = None,
    methods: tuple[str, ...] = (),
    finished: bool = False,
    part: tuple[int, int] = (1, 1),
    robot: str | None = None,
    drive: str | None = None,
    threads: int | None = None,
) -> None:
    """Train several methods at one budget, and compare them. The same command resumes.

    Args:
        name: perception, history, or a YAML file.
        out: The study's folder. The default is runs/NAME.
        samples: For each run, in place of the study's.
        seeds: At most this many for each method. A later run with more adds to them.
        methods: Only these of the study's.
        finished: Train nothing, and compare the seeds that have finished.
        part: Do part I of N, on one of several machines. Copy their folders together, and run it once more.
        robot: The robot or model file to measure on.
        drive: As for `surefoot evaluate`.
        threads: For training. The default is all cores.
    """
    if not 1 <= part[0] <= part[1]:
        raise SurefootError("--part takes I and N, with I from 1 to N")

    from policy_training.study.grid import Grid, load_study
    from policy_training.study.summary import summarise
    from surefoot.cli.report import print_table

    plan = load_study(name, seeds, methods, samples=samples, robot=robot, drive=drive)
    folder = out or Path("runs", Path(name).stem)
    plan = Grid(plan, folder).finished() if finished else plan
    grid = Grid(plan, folder)
    for method, seed in plan.runs[part[0] - 1 :: part[1]]:
        print(f"{method}, seed {seed}", flush=True)
        with _progress(plan.samples, shown=not grid.result(method, seed)) as report:
            grid.complete(method, seed, threads, report)
    if left := sum(not grid.result(*run) for run in plan.runs):
        print(f"{left} of {len(plan.runs)} runs are in other parts. Copy them into {folder}, and run this again.")
        return
    header, *rows = summarise(grid, folder)
    print_table(rows, header)
    print(f"{folder} has table.md, plots.png and results.json")
