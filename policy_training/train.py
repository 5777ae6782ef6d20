"""A training run: set up, learn, log and checkpoint."""

import math
import os
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import distributed
from torch.utils.tensorboard import SummaryWriter

from policy_training.checkpoint import FILE_NAME, Checkpoint
from policy_training.learning.ppo import PPO
from policy_training.methods import set_up
from policy_training.recipe import Recipe
from surefoot_core.errors import SurefootError

CHECKPOINT_EVERY = 30.0
"""[s]"""


def _join_processes() -> tuple[int, int, torch.device]:
    """This process's rank, the number of processes, and its device. `torchrun` sets the environment."""
    device = torch.device("cpu")
    if torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)) % torch.cuda.device_count())
    if "WORLD_SIZE" not in os.environ:
        return 0, 1, device
    distributed.init_process_group("gloo")
    return distributed.get_rank(), distributed.get_world_size(), device


def _adopt(learner: PPO, earlier: Checkpoint, source: Path) -> None:
    """Take an earlier run's networks. Another method's are taken where they fit."""
    own = learner.agent.state_dict()
    fitting = {name: v for name, v in earlier.agent.items() if name in own and v.shape == own[name].shape}
    if any(name.startswith(("actor", "estimator", "encoder")) for name in own.keys() - fitting.keys()):
        raise SurefootError(f"{source} has another actor or estimator than this recipe; match its sizes and scan")
    for network in ("critic", "normalisers.privileged"):
        if any(name.startswith(network) for name in own.keys() - fitting.keys()):
            fitting = {name: value for name, value in fitting.items() if not name.startswith(network)}
    if earlier.recipe.bodies.references != learner.task.recipe.bodies.references:
        # Other bodies have other scales, so the old ones must not outweigh them for long.
        fitting |= {name: value.clamp(max=20) for name, value in fitting.items() if name.endswith(".count")}
    learner.agent.load_state_dict(own | fitting)
    learner.restart_at(earlier.levels)


def train(
    recipe: Recipe,
    run: Path,
    start_from: Path | None = None,
    threads: int | None = None,
    report: Callable[[int, dict[str, float]], None] = lambda samples, figures: None,
) -> int:
    """Train until the recipe's samples are spent, resuming `run` if it has a checkpoint. Returns the samples."""
    rank, processes, device = _join_processes()
    resumed = Checkpoint.load(run) if (run / FILE_NAME).exists() else None
    if resumed and resumed.recipe.model_copy(update={"samples": recipe.samples}) != recipe:
        raise SurefootError(f"{run} was trained with another recipe; choose a new --out, with --start-from {run}")
    earlier = resumed or (Checkpoint.load(start_from) if start_from else None)
    samples = resumed.samples if resumed else 0
    inherited = earlier.inherited_samples + earlier.samples - samples if earlier else 0
    threads = threads or max(len(os.sched_getaffinity(0)) // int(os.environ.get("LOCAL_WORLD_SIZE", 1)), 1)
    torch.set_num_threads(threads)
    torch.manual_seed(recipe.seed)  # The same in every process, so that all start from the same weights.
    seed = int(np.random.SeedSequence([recipe.seed, rank, samples]).generate_state(1)[0])
    learner = PPO(*set_up(recipe, seed, threads), device)
    torch.manual_seed(seed)
    if earlier:
        _adopt(learner, earlier, start_from or run)
        learner.optimiser.param_groups[0]["lr"] = 1e-4
    if resumed and resumed.optimiser:
        learner.optimiser.load_state_dict(resumed.optimiser)
    curves = SummaryWriter(str(run), purge_step=samples + 1) if rank == 0 else None
    saved_at = -math.inf
    try:
        while samples < recipe.samples:
            started = time.monotonic()
            figures = _iterate(learner, samples / recipe.samples, run)
            batch = recipe.learning.horizon * recipe.learning.robots * processes
            samples += batch
            if curves:
                figures["samples_per_second"] = batch / (time.monotonic() - started)
                for name, value in figures.items():
                    curves.add_scalar(name, value, samples)
                if started - saved_at > CHECKPOINT_EVERY or samples >= recipe.samples:
                    # A finished run drops the optimiser, which is two thirds of the file.
                    optimiser = learner.optimiser.state_dict() if samples < recipe.samples else None
                    state = (learner.agent.state_dict(), optimiser)
                    Checkpoint(recipe, samples, inherited, *state, torch.tensor(learner.task.levels)).save(run)
                    saved_at = started
                report(samples, figures)
    finally:
        if curves:
            curves.close()
        if distributed.is_initialized():
            distributed.destroy_process_group()
    return samples


def _iterate(learner: PPO, progress: float, run: Path) -> dict[str, float]:
    task = learner.task
    diverged = f"the run diverged, and {run} keeps its last good checkpoint; lower `learning.learning_rate`"
    learner.agent.schedule(progress)
    try:
        figures = learner.update(learner.collect(), progress)
    except SurefootError as error:
        raise SurefootError(f"{diverged} ({error})") from error
    weights = torch.nn.utils.parameters_to_vector(learner.agent.parameters())
    if not (all(map(math.isfinite, figures.values())) and weights.isfinite().all()):
        raise SurefootError(diverged)
    figures |= {name: total / learner.settings.horizon for name, total in task.totals.items()}
    task.totals.clear()
    return figures | {"reward": sum(value for name, value in figures.items() if name.startswith("reward/"))}
