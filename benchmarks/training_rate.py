"""Training's rate with everything on, against bare physics plus bare network updates in the same run.

python benchmarks/training_rate.py [RECIPE ...]
"""

import time

import torch
import tyro
from threadpoolctl import threadpool_limits

from policy_training.checkpoint import Checkpoint
from policy_training.learning.ppo import PPO
from policy_training.methods import set_up
from policy_training.recipe import load_recipe
from surefoot.cli.report import print_table
from surefoot_core.resources import shipped

_ITERATIONS = 5


def _bare_updates(learner: PPO) -> float:
    """[s] for the actor's and the critic's passes and optimiser steps of one update, on ready-made inputs."""
    agent, settings = learner.agent, learner.settings
    rows = settings.horizon * settings.robots // settings.minibatches
    low = torch.cpu._is_avx512_bf16_supported()
    dtype = torch.bfloat16 if low else torch.float32
    batches = [(n, torch.randn(rows, n.layers[0].in_features, dtype=dtype)) for n in (agent.actor, agent.critic)]
    optimiser, started = torch.optim.Adam(agent.parameters(), 0.0, fused=True), time.perf_counter()
    for _ in range(settings.epochs * settings.minibatches):
        optimiser.zero_grad()
        with torch.autocast("cpu", torch.bfloat16, enabled=low):
            loss = sum(network(inputs).square().mean() for network, inputs in batches)
        loss.backward()
        optimiser.step()
    return time.perf_counter() - started


def _row(name: str, threads: int) -> list[str]:
    recipe = load_recipe(name)
    task, agent = set_up(recipe, 0, threads)
    learner = PPO(task, agent, torch.device("cpu"))
    if name in shipped("models", ".pt"):  # Robots that walk on stairs cost more than ones that stand.
        trained = Checkpoint.load(shipped("models", ".pt")[name])
        learner.agent.load_state_dict(trained.agent)
        learner.restart_at(trained.levels)
    for _ in range(4):
        learner.collect()
    whole = bare = 0.0
    for _ in range(_ITERATIONS):
        started = time.perf_counter()
        learner.update(learner.collect(), 0.5)
        whole += time.perf_counter() - started
        states = task.herd.world.batch.bind("state")
        walking = states.copy()
        for _ in range(recipe.learning.horizon):
            started = time.perf_counter()
            task.herd.world.batch.step(nstep=recipe.task.substeps)
            bare += time.perf_counter() - started
            states[:] = walking
        bare += _bare_updates(learner)
    samples = _ITERATIONS * recipe.learning.horizon * recipe.learning.robots
    return [name, f"{samples / whole:,.0f}", f"{samples / bare:,.0f}", f"{bare / whole:.0%}"]


def main(
    recipes: tuple[str, ...] = ("anymal_ppal", "anymal_moral_plus", "h1_2_walk", "h1_2_pao"), /, threads: int = 2
) -> None:
    """Print samples per second.

    Args:
        recipes: Shipped recipes, or files.
        threads: For physics and for torch.
    """
    torch.set_num_threads(threads)
    threadpool_limits(1, "blas")  # As the CLI does.
    print_table([_row(name, threads) for name in recipes], ("recipe", "training", "bare", "share"))


if __name__ == "__main__":
    tyro.cli(main)
