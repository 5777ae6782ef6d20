"""Training's rate with everything on, against bare physics plus bare network updates in the same run.

python benchmarks/training_rate.py
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from threadpoolctl import threadpool_limits

from policy_training.checkpoint import Checkpoint
from policy_training.learning.ppo import PPO
from policy_training.methods import set_up
from policy_training.recipe import load_recipe
from surefoot.cli.report import print_table

_ITERATIONS = 3
_RUNS = (
    *((f"anymal_{method}", method) for method in ("moral", "moral_plus", "ppal")),
    ("h1_2_walk", "moral_plus"),
    *(("h1_2_pao", method) for method in ("pao", "sh", "lsh", "lsh_large", "a_rma")),
)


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


def _row(name: str, method: str, threads: int) -> list[str]:
    torch.set_num_threads(threads)
    recipe = load_recipe(name, method=method)
    task, agent = set_up(recipe, 0, threads)
    learner, trained = PPO(task, agent, torch.device("cpu")), Checkpoint.load(Path(name))
    if trained.recipe.method == method:  # Robots that walk on stairs cost more than ones that stand.
        learner.agent.load_state_dict(trained.agent)
        learner.restart_at(trained.levels)
    for _ in range(2):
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
    return [f"{samples / whole:,.0f}", f"{bare / whole:.0%}"]


def _through_the_cli(*launcher: str) -> str:
    """The median rate in the curves of a short fine-tuning."""
    with tempfile.TemporaryDirectory() as run:
        words = f"-m surefoot train anymal_ppal --start-from anymal_ppal --samples 250000 --out {run}".split()
        subprocess.run([sys.executable, *launcher, *words], check=True, capture_output=True)
        rates = EventAccumulator(run).Reload().Scalars("samples_per_second")
    return f"{statistics.median(rate.value for rate in rates):,.0f}"


def main() -> None:
    """Print samples per second, and their share of the bare rate."""
    threadpool_limits(1, "blas")  # As the CLI does.
    rows = [(name, method, *_row(name, method, 1), *_row(name, method, 2)) for name, method in _RUNS]
    print_table(rows, ("recipe", "method", "one thread", "of bare", "two threads", "of bare"))
    torchrun = ("-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1")
    rows = [("one process", _through_the_cli()), ("two, by torchrun", _through_the_cli(*torchrun))]
    print_table(rows, ("surefoot train anymal_ppal", "samples per second"))


if __name__ == "__main__":
    main()
