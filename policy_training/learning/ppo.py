"""Collect a batch, and learn from it and from any mirror image."""

import math
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, distributed

from policy_training.learning.agent import Agent, Experience, Losses, Signals
from policy_training.task import Task


def average(values: Tensor) -> Tensor:
    """Over the processes of a `torchrun`, in place."""
    if distributed.is_initialized():
        distributed.all_reduce(values)
        values /= distributed.get_world_size()
    return values


@dataclass(frozen=True)
class Rollout:
    """Rows are samples."""

    experience: Experience
    raw: dict[str, Tensor]
    """Some of the signals, in physical units."""
    action: Tensor
    mean: Tensor
    advantage: Tensor
    returns: Tensor


class PPO:
    """With an asymmetric critic. The agent adds lessons of its own."""

    def __init__(self, task: Task, agent: Agent, device: torch.device) -> None:
        self.task, self.agent, self.settings, self.device = task, agent.to(device), task.recipe.learning, device
        policy, critic = agent.policy_parameters(), list(agent.critic.parameters())
        others = [p for p in agent.parameters() if p.requires_grad and all(p is not q for q in policy + critic)]
        groups = [{"params": group} for group in (policy, critic, others)]
        self.optimiser = torch.optim.Adam(groups, self.settings.learning_rate, fused=True)
        self._mirrors = {
            name: (torch.tensor(index, device=device), torch.tensor(sign, dtype=torch.float32, device=device))
            for name, (index, sign) in task.mirrors.items()
        }
        # Where the processor only emulates bfloat16, it is far slower than float32.
        self._low_precision = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
        self._signals = self._observe()
        self._learn_scales(self.collect().raw)
        task.totals.clear()

    def restart_at(self, levels: Tensor) -> None:
        """Take up the curriculum where an earlier run left it."""
        self.task.restart_at(levels.numpy())
        self._signals = self._observe()

    def _observe(self) -> dict[str, Tensor]:
        signals = self.task.observe()[0].items()
        return {name: torch.from_numpy(values).to(self.device, non_blocking=True) for name, values in signals}

    def _mixed_precision(self) -> AbstractContextManager[Any]:
        # A cached copy of a weight would outlive the optimiser's step.
        return torch.autocast("cpu", torch.bfloat16, enabled=self._low_precision, cache_enabled=False)

    def _mirrored(self, name: str, values: Tensor) -> Tensor:
        if not self._mirrors:
            return values
        index, sign = self._mirrors[name]
        return values.gather(-1, index.expand_as(values)) * sign.to(values.dtype)

    def _with_mirror(self, name: str, values: Tensor) -> Tensor:
        return torch.cat([values, self._mirrored(name, values)]) if self._mirrors else values

    def _learn_scales(self, signals: dict[str, Tensor]) -> None:
        """The scales are symmetric, so that mirroring and normalising commute."""
        for name, values in signals.items():
            mean, square = average(torch.stack([values.mean(0), values.square().mean(0)]))
            self.agent.normaliser(name).update(
                (mean + self._mirrored(name, mean)) / 2, (square + self._mirrored(name, square).abs()) / 2
            )

    @torch.no_grad()
    def collect(self) -> Rollout:
        """Let every robot act for one horizon."""
        agent, settings = self.agent, self.settings
        precision, steps, kept, raw = torch.bfloat16 if self._low_precision else torch.float32, [], [], []
        outcomes = torch.empty(3, settings.horizon, self.task.robots)
        for tick in range(settings.horizon):
            raw.append(
                {n: v[tick % 7 :: 7, -len(agent.normaliser(n).mean) :].clone() for n, v in self._signals.items()}
            )
            signals = {name: values.to(precision) for name, values in agent.normalise(self._signals).items()}
            kept.append(agent.worth_keeping(signals))
            with self._mixed_precision():
                estimate = agent.estimate(signals)
                mean = agent.actor(agent.actor_input(signals, estimate))
                value = agent.critic(agent.critic_input(signals))[:, 0]
            action = mean + agent.log_noise.exp() * torch.randn_like(mean)
            outcome = self.task.step(action.cpu().numpy())
            self._signals = self._observe()
            outcomes.numpy()[:, tick] = outcome.reward, outcome.ended, outcome.fell
            steps.append((estimate, action, mean, value))
        estimate, action, mean, value = (torch.stack(each) for each in zip(*steps, strict=True))
        reward, ended, fell = outcomes.to(self.device)
        following = agent.critic(agent.critic_input(agent.normalise(self._signals)))[:, 0]
        # An episode that merely ran out of time would have gone on earning.
        reward += settings.discount * value * (ended - fell)
        advantage, running = torch.empty_like(reward), torch.zeros_like(following)
        for tick in reversed(range(settings.horizon)):
            alive = settings.discount * (1 - ended[tick])
            running = advantage[tick] = reward[tick] + alive * (following + settings.gae * running) - value[tick]
            following = value[tick]
        seen = {name: self._with_mirror(name, torch.cat([each[name] for each in kept])) for name in kept[0]}
        return Rollout(
            Experience(seen, self._with_mirror("truth", estimate.flatten(0, 1)), ended),
            {name: torch.cat([each[name] for each in raw]) for name in raw[0]},
            *(each.flatten(0, 1) for each in (action, mean, advantage, advantage + value)),
        )

    def update(self, rollout: Rollout, progress: float) -> dict[str, float]:
        """Learn from a rollout; `progress` runs from 0 to 1 over the run."""
        easing = 1 - 0.75 * progress
        measured = self._improve_policy(rollout, easing) if self.agent.policy_learns else {}
        lessons = self.agent.lessons(rollout.experience)
        while True:
            with self._mixed_precision():
                losses = next(lessons, None)
            if losses is None:
                break
            measured |= self._descend(losses)
        # Only now, since reading a value waits for the GPU.
        figures = {name: float(value) for name, value in measured.items()}
        if self.agent.policy_learns:
            self._adapt_rate(figures["kl"], self.settings.kl * easing)
            self._learn_scales(rollout.raw)
        return figures | {"learning_rate": self.optimiser.param_groups[0]["lr"]}

    def _improve_policy(self, rollout: Rollout, easing: float) -> Losses:
        agent, settings, signals = self.agent, self.settings, rollout.experience.signals
        with torch.no_grad():
            actor_in, critic_in = agent.actor_input(signals, rollout.experience.estimate), agent.critic_input(signals)
            actions, old_noise = self._with_mirror("action", rollout.action), agent.log_noise.clone()
            old_likelihood = _log_likelihood(rollout.action, rollout.mean, old_noise)
            advantage = (rollout.advantage - rollout.advantage.mean()) / (rollout.advantage.std() + 1e-8)
            # In float32, as the rounding of bfloat16 alone would look like a step too far.
            probe = {name: values[: len(advantage) : 23].float() for name, values in signals.items()}
            before = self._mean_action(probe, probe_in := actor_in[: len(advantage) : 23].float())
        count, figures = len(advantage), Losses()
        for _ in range(settings.epochs):
            for rows in torch.randperm(count, device=self.device).chunk(settings.minibatches):
                # Half of each minibatch is mirrored, which teaches symmetry at no cost in samples.
                half = len(rows) // 2
                picks = torch.cat([rows[:half], rows[half:] + count * bool(self._mirrors)])
                with self._mixed_precision():
                    batch = {
                        name: values.index_select(0, picks) for name, values in signals.items() if agent.end_to_end
                    }
                    mean = self._mean_action(batch, actor_in.index_select(0, picks))
                    value = agent.critic(critic_in.index_select(0, picks))[:, 0]
                likelihood = _log_likelihood(actions.index_select(0, picks), mean, agent.log_noise)
                ratio = (likelihood - old_likelihood[rows]).clamp(max=3).exp()
                gain = torch.min(
                    ratio * advantage[rows], ratio.clamp(1 - settings.clip, 1 + settings.clip) * advantage[rows]
                )
                policy = -gain.mean() - settings.entropy * easing * agent.log_noise.sum()
                figures = self._descend({"policy": policy, "value": (value - rollout.returns[rows]).square().mean()})
        with torch.no_grad():
            moved = self._mean_action(probe, probe_in) - before
            kl = average((moved / old_noise.exp()).square().sum(1).mean() / 2)
            if self._mirrors:
                agent.log_noise.copy_((agent.log_noise + agent.log_noise[self._mirrors["action"][0]]) / 2)
        return figures | {"kl": kl, "action_noise": old_noise.exp().mean()}

    def _mean_action(self, signals: Signals, as_collected: Tensor) -> Tensor:
        agent = self.agent
        mean: Tensor = agent.actor(
            agent.actor_input(signals, agent.estimate(signals)) if agent.end_to_end else as_collected
        )
        return mean

    def _descend(self, losses: Losses) -> Losses:
        self.optimiser.zero_grad()
        torch.stack(list(losses.values())).sum().backward()  # type: ignore[no-untyped-call]
        for group in self.optimiser.param_groups:
            gradients = [p.grad for p in group["params"] if p.grad is not None]
            if gradients and distributed.is_initialized():
                shared = average(torch.cat([gradient.flatten() for gradient in gradients]))
                for gradient, part in zip(gradients, torch.split(shared, [g.numel() for g in gradients]), strict=True):
                    gradient.copy_(part.view_as(gradient))
            if gradients:
                torch.nn.utils.clip_grad_norm_(group["params"], 1.0)
        self.optimiser.step()
        return {f"loss/{name}": loss.detach() for name, loss in losses.items()}

    def _adapt_rate(self, kl: float, target: float) -> None:
        if math.isfinite(kl):
            actor, *others = self.optimiser.param_groups
            factor = min(max(math.sqrt(target / max(kl, 1e-9)), 0.6), 1.2)
            actor["lr"] = min(max(actor["lr"] * factor, 1e-5), self.settings.learning_rate)
            for group in others:
                group["lr"] = self.settings.learning_rate * target / self.settings.kl


def _log_likelihood(action: Tensor, mean: Tensor, log_noise: Tensor) -> Tensor:
    return -0.5 * ((action - mean) / log_noise.exp()).square().sum(1) - log_noise.sum()
