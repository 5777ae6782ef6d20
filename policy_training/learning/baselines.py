"""PAO's baselines: a short history, a long one whose encoder PPO trains, and A-RMA."""

from collections.abc import Iterator, Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss, smooth_l1_loss

from policy_training.learning.agent import Agent, Experience, Losses, Signals
from policy_training.learning.networks import HistoryEncoder, Perceptron
from policy_training.recipe import TrackingRecipe

_TEACHING, _ADAPTING = 0.6, 0.7
"""The shares of the budget at which A-RMA's first two phases end."""


class LatentAgent(Agent):
    """The estimate is a latent. A probe reads the payload from it, and trains nothing but itself."""

    estimator_inputs: tuple[str, ...] = ("history", "reference")

    def __init__(self, recipe: TrackingRecipe, widths: Mapping[str, int], frame: int, actions: int) -> None:
        self.latent, frames = recipe.prediction.latent * (recipe.method != "sh"), widths["history"] // frame
        super().__init__({**widths, "history": frame}, frame, self.latent, actions, recipe.learning)
        if self.latent:
            self.encoder = HistoryEncoder(frame, frames, widths["reference"], self.latent, recipe.method != "lsh")
            self.probe = Perceptron(self.latent, (64, 64), widths["truth"])

    def estimate(self, signals: Signals) -> Tensor:
        """From the history."""
        latent: Tensor = self.encoder(signals["history"], signals["reference"])
        return latent

    def readout(self, estimate: Tensor) -> Tensor:
        """The payload."""
        payload: Tensor = self.probe(estimate)
        return payload

    def lessons(self, experience: Experience) -> Iterator[Losses]:
        """The probe's, on the latents that the actor was given."""
        truth = experience.signals["truth"]
        for rows in torch.randperm(len(truth), device=truth.device).chunk(self.settings.minibatches):
            yield {"payload": smooth_l1_loss(self.readout(experience.estimate[rows]), truth[rows].float(), beta=0.1)}


class ShortHistory(LatentAgent):
    """SH: the actor has its newest frames, and no latent."""

    estimator_inputs = ()

    def estimate(self, signals: Signals) -> Tensor:
        """Nothing."""
        return signals["history"][:, :0]

    def lessons(self, experience: Experience) -> Iterator[Losses]:
        """None."""
        return iter(())


class LongHistory(LatentAgent):
    """LSH: the encoder is part of the policy."""

    end_to_end = True

    def policy_parameters(self) -> list[nn.Parameter]:
        """The encoder's too."""
        return [*super().policy_parameters(), *self.encoder.parameters()]


class AdaptedRMA(LatentAgent):
    """PPO with a latent of the hidden parameters; regression of that latent; PPO with the encoder frozen."""

    def __init__(self, recipe: TrackingRecipe, widths: Mapping[str, int], frame: int, actions: int) -> None:
        super().__init__(recipe, widths, frame, actions)
        self.teacher = Perceptron(widths["truth"] + widths["traits"], (64,), self.latent)

    def schedule(self, progress: float) -> None:
        """Choose the phase."""
        self.end_to_end = progress < _TEACHING
        self.policy_learns = not _TEACHING <= progress < _ADAPTING

    def policy_parameters(self) -> list[nn.Parameter]:
        """The teacher's too."""
        return [*super().policy_parameters(), *self.teacher.parameters()]

    def _taught(self, signals: Signals) -> Tensor:
        latent: Tensor = self.teacher(torch.cat([signals["truth"], signals["traits"]], 1))
        return latent

    def estimate(self, signals: Signals) -> Tensor:
        """From the hidden parameters in the first phase, and from the history after it."""
        return self._taught(signals) if self.end_to_end else super().estimate(signals)

    def lessons(self, experience: Experience) -> Iterator[Losses]:
        """In the second phase, the encoder's too."""
        yield from super().lessons(experience)
        for _ in range(0 if self.policy_learns else self.settings.epochs):
            order = torch.randperm(len(experience.estimate), device=experience.estimate.device)
            for rows in order.chunk(self.settings.minibatches):
                batch = {name: values.index_select(0, rows) for name, values in experience.signals.items()}
                yield {"adaptation": mse_loss(self.estimate(batch), self._taught(batch).detach())}
