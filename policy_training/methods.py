"""Each method's task and agent. A new method is a line here, and its name in the recipe."""

from collections.abc import Callable

from policy_training.learning.agent import Agent
from policy_training.learning.baselines import AdaptedRMA, LongHistory, ShortHistory
from policy_training.learning.moral import Moral
from policy_training.learning.pao import PAO
from policy_training.recipe import Recipe
from policy_training.task import Task
from policy_training.tracking.task import TrackingTask
from policy_training.walking.task import WalkingTask
from surefoot.robots import load_robot
from surefoot_core.robot import Robot

METHODS: dict[str, tuple[Callable[..., Task], Callable[..., Agent]]] = {
    "moral": (WalkingTask, Moral),
    "moral_plus": (WalkingTask, Moral),
    "ppal": (WalkingTask, Moral),
    "pao": (TrackingTask, PAO),
    "sh": (TrackingTask, ShortHistory),
    "lsh": (TrackingTask, LongHistory),
    "lsh_large": (TrackingTask, LongHistory),
    "a_rma": (TrackingTask, AdaptedRMA),
}


def set_up(recipe: Recipe, seed: int, threads: int, robot: Robot | None = None) -> tuple[Task, Agent]:
    """An untrained agent, and its task. `robot` replaces the recipe's references."""
    task_type, agent_type = METHODS[recipe.method]
    task = task_type(recipe, [robot] if robot else list(map(load_robot, recipe.bodies.references)), seed, threads)
    widths = {name: values.shape[1] for name, values in task.observe()[0].items()}
    frame = task.policy_step.observations["history"].history.newest.shape[1]
    return task, agent_type(recipe, widths, frame, len(task.manifest.actions))
