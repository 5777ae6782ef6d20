"""From a checkpoint to a policy file."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from estimator.stage import Wiring
from policy_training.checkpoint import Checkpoint
from policy_training.learning.agent import Agent
from policy_training.learning.networks import Normaliser
from policy_training.methods import set_up
from policy_training.task import Task
from surefoot.importers.torch_onnx import to_onnx
from surefoot.policy.controller import Controller
from surefoot.policy.file import PolicyFile
from surefoot.policy.manifest import Group
from surefoot.policy.observation import Observation
from surefoot.policy.trace import Trace, TraceRecorder, verify_trace
from surefoot.robots import load_robot
from surefoot_core.errors import SurefootError
from surefoot_core.robot import Robot

_TRACE_TICKS = 50
_USUAL = 8.0
"""Standard deviations from training's mean."""


class _Estimator(nn.Module):
    """From observation groups to the latent, and to what it tells in physical units."""

    def __init__(self, agent: Agent, widths: list[int]) -> None:
        super().__init__()
        self.agent, self.widths = agent, widths

    def forward(self, *groups: Tensor) -> tuple[Tensor, ...]:
        agent, truth = self.agent, self.agent.normaliser("truth")
        latent = agent.estimate(agent.normalise(dict(zip(agent.estimator_inputs, groups, strict=True))))
        return (latent, *torch.split(agent.readout(latent) * truth.spread + truth.mean, self.widths, 1))


class _Actor(nn.Module):
    """From observation groups, then any latent."""

    def __init__(self, agent: Agent, groups: list[str]) -> None:
        super().__init__()
        self.agent, self.groups = agent, groups

    def forward(self, *inputs: Tensor) -> Tensor:
        signals = self.agent.normalise(dict(zip(self.groups, inputs, strict=False)))
        latent = inputs[-1] if self.agent.estimator_inputs else self.agent.estimate(signals)
        action: Tensor = self.agent.actor(self.agent.actor_input(signals, latent))
        return action


def _record(task: Task, agent: Agent) -> Trace:
    """The first robot's ticks in the training environment, from a reset to before any other."""
    task.restart_at(task.levels, staggered=False)
    recorder, step = TraceRecorder(task.actor_ground, robot=0), task.policy_step
    for _ in range(_TRACE_TICKS):
        given, state = task.observe(recorder)
        signals = agent.normalise({name: torch.from_numpy(given[name]) for name in step.groups})
        output = agent.actor(agent.actor_input(signals, agent.estimate(signals))).numpy()
        velocity = np.zeros((task.robots, 3)) if step.inputs.velocity is None else step.inputs.velocity
        recorder.add(state, velocity, step.actions.targets(step.actions.clipped(output)))
        if task.step(output).ended[0]:
            break
    return recorder.trace()


def _networks(task: Task, agent: Agent) -> tuple[dict[str, bytes], list[Wiring]]:
    signals = {name: torch.zeros(1, values.shape[1]) for name, values in task.policy_step.groups.items()}
    stages: dict[str, tuple[nn.Module, list[str], list[str]]] = {}
    actor = _Actor(agent, list(signals))
    if agent.estimator_inputs:
        signals["latent"] = agent.estimate(signals)
        estimator = _Estimator(agent, list(task.estimates.values()))
        stages["estimator"] = (estimator, list(agent.estimator_inputs), ["latent", *task.estimates])
    stages["actor"] = (actor, list(signals), ["action"])
    networks = {n: to_onnx(module, {i: signals[i] for i in ins}, outs) for n, (module, ins, outs) in stages.items()}
    return networks, [
        Wiring(name=name, inputs={n: n for n in ins}, outputs={n: n for n in outs}, state={})
        for name, (_, ins, outs) in stages.items()
    ]


def _with_usual(observation: Observation, scales: Normaliser) -> Group:
    bounds = scales.mean[:, None] + scales.spread[:, None] * torch.tensor([-_USUAL, _USUAL])
    usual = bounds[-observation.spans[-1].stop :].double().round(decimals=3).tolist()
    return observation.group.model_copy(update={"usual": tuple(map(tuple, usual))})


@torch.no_grad()
def export_policy(checkpoint: Checkpoint, robot: Robot) -> PolicyFile:
    """The networks with their normalisers inside, for this robot's joints, stance and gains. Not yet rehearsed."""
    recipe, name = checkpoint.recipe, robot.name
    # A model file has no limbs to draw bodies from; the description with its joints gives the stance and gains.
    robot = load_robot(robot.kin) if robot.kin else robot
    small = recipe.model_copy(update={"learning": recipe.learning.model_copy(update={"robots": 8})})
    task, agent = set_up(small, recipe.seed, 1, robot)
    try:
        agent.load_state_dict(checkpoint.agent)
    except RuntimeError as error:
        raise SurefootError(f"{robot.name} has other limbs than the robots that this run was trained on") from error
    (networks, wiring), trace, joints = _networks(task, agent), _record(task, agent), task.manifest.joints
    order = [list(joints).index(joint) for joint in robot.joint_names]
    trace |= {name: trace[name][:, order] for name in ("joint_position", "joint_velocity", "target")}
    samples = checkpoint.samples + checkpoint.inherited_samples
    changes: dict[str, Any] = {
        "robot": name,
        "joints": {joint: joints[joint] for joint in robot.joint_names},
        "networks": tuple(wiring),
        "observations": {n: _with_usual(o, agent.normaliser(n)) for n, o in task.policy_step.observations.items()},
        "estimates": tuple(task.estimates) if agent.estimator_inputs else (),
        "origin": {"method": recipe.method, "samples": samples, "recipe": recipe.model_dump(mode="json")},
    }
    policy = PolicyFile(task.manifest.model_copy(update=changes), networks, trace, task.motions)
    verify_trace(trace, Controller(policy).step, list(task.motions))
    return policy
