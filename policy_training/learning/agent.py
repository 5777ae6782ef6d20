"""What every method has: an actor that a small estimate conditions, and a critic that knows more."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from policy_training.learning.networks import Normaliser, Perceptron
from policy_training.recipe import Learning

Signals = Mapping[str, Tensor]
Losses = dict[str, Tensor]
ACTOR_FRAMES = 2


@dataclass(frozen=True)
class Experience:
    """Normalised signals, whose rows are tick after tick of all robots. Any mirror images follow them."""

    signals: dict[str, Tensor]
    estimate: Tensor
    ended: Tensor
    """(ticks, robots)"""


class Agent(nn.Module, ABC):
    """It works on normalised signals. A method is a subclass."""

    estimator_inputs: tuple[str, ...] = ("history",)
    """The observation groups that `estimate` reads on the robot."""
    end_to_end = False
    """Whether PPO's gradient goes through `estimate`."""
    policy_learns = True

    def __init__(self, widths: Mapping[str, int], frame: int, estimate: int, actions: int, settings: Learning) -> None:
        super().__init__()
        self.normalisers = nn.ModuleDict({name: Normaliser(width) for name, width in widths.items()})
        self.frame, self.settings = frame, settings
        self._present = [name for name in ("scan", "reference") if name in widths]
        self._hidden = [name for name in ("truth", "privileged", "traits", "reference") if name in widths]
        seen = ACTOR_FRAMES * frame + estimate + sum(widths[name] for name in self._present)
        self.actor = Perceptron(seen, settings.actor, actions, gain=0.05)
        self.critic = Perceptron(frame + sum(widths[name] for name in self._hidden), settings.critic, 1)
        self.log_noise = nn.Parameter(torch.full((actions,), settings.action_noise).log())

    def normaliser(self, signal: str) -> Normaliser:
        """That of one signal."""
        normaliser = self.normalisers[signal]
        assert isinstance(normaliser, Normaliser)
        return normaliser

    def normalise(self, signals: Signals) -> dict[str, Tensor]:
        """From physical units."""
        return {name: self.normalisers[name](values) for name, values in signals.items()}

    def actor_input(self, signals: Signals, estimate: Tensor) -> Tensor:
        """The newest frames, the estimate, and the scan or the reference."""
        recent = signals["history"][:, -ACTOR_FRAMES * self.frame :]
        return torch.cat([recent, estimate.to(recent.dtype), *(signals[name] for name in self._present)], 1)

    def critic_input(self, signals: Signals) -> Tensor:
        """The newest frame, and what only a simulator knows."""
        return torch.cat([signals["history"][:, -self.frame :], *(signals[name] for name in self._hidden)], 1)

    def policy_parameters(self) -> list[nn.Parameter]:
        """Those that PPO's policy loss trains."""
        return [*self.actor.parameters(), self.log_noise]

    def schedule(self, progress: float) -> None:
        """Before each rollout, for a method with phases. `progress` runs from 0 to 1."""

    def worth_keeping(self, signals: Signals) -> Signals:
        """What `lessons` and PPO will need of a tick's signals."""
        return signals

    @abstractmethod
    def estimate(self, signals: Signals) -> Tensor:
        """What conditions the actor."""

    @abstractmethod
    def readout(self, estimate: Tensor) -> Tensor:
        """The normalised `truth`, as far as an estimate tells it."""

    @abstractmethod
    def lessons(self, experience: Experience) -> Iterator[Losses]:
        """Whatever is learned beside PPO. A gradient step follows each item."""
