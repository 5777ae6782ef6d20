"""PAO: the encoder learns only by predicting where the robot's observations are going."""

import copy
from collections.abc import Iterator, Mapping

import torch
from torch import nn
from torch.nn.functional import mse_loss

from policy_training.learning.agent import ACTOR_FRAMES, Experience, Losses, Signals
from policy_training.learning.baselines import LatentAgent
from policy_training.learning.networks import Perceptron
from policy_training.learning.replay_buffer import ReplayBuffer
from policy_training.recipe import TrackingRecipe

_BOUND = 5.0
"""Of a normalised observation."""


class PAO(LatentAgent):
    """The decoder is a flow that samples an observation from the discounted future, as in InFOM.

    It is given the latent and the reference but not the present observation, with which it would need no latent.
    """

    def __init__(self, recipe: TrackingRecipe, widths: Mapping[str, int], frame: int, actions: int) -> None:
        super().__init__(recipe, widths, frame, actions)
        self.prediction = settings = recipe.prediction
        # A frame starts with the joints' velocities, which are mostly sensor noise.
        self._predicted = frame - actions
        inputs = self._predicted + 1 + self.latent + widths["reference"]
        self.decoder = Perceptron(inputs, settings.decoder, self._predicted)
        self.slow_decoder = copy.deepcopy(self.decoder).requires_grad_(False)
        self.log_spread = nn.Parameter(torch.full((self.latent,), -1.5))
        self._buffer = ReplayBuffer(settings.memory * recipe.learning.horizon, widths["history"] // frame)

    def worth_keeping(self, signals: Signals) -> Signals:
        """The replay buffer puts histories together again."""
        return {**signals, "history": signals["history"][:, -ACTOR_FRAMES * self.frame :]}

    def lessons(self, experience: Experience) -> Iterator[Losses]:
        """The probe's, then prediction on recent trajectories."""
        yield from super().lessons(experience)
        signals = experience.signals
        self._buffer.add(signals["history"][:, -self.frame :], signals["reference"], experience.ended)
        for _ in range(self.prediction.updates * self._buffer.ready):
            yield self.prediction_losses(*self._buffer.draw(self.prediction.batch))
            with torch.no_grad():
                for slow, fast in zip(self.slow_decoder.parameters(), self.decoder.parameters(), strict=True):
                    slow.lerp_(fast, self.prediction.target_rate)

    def prediction_losses(self, now: Signals, then: Signals) -> Losses:
        """For ticks and the ticks after them. The future is the next observation, or else the next tick's future."""
        settings, mean = self.prediction, self.estimate(now)
        given = torch.cat([mean + self.log_spread.exp() * torch.randn_like(mean), now["reference"]], 1)
        following = then["history"][:, -self._predicted :].float().clamp(-_BOUND, _BOUND)
        noise, time = torch.randn_like(following), torch.rand_like(following[:, :1])
        with torch.no_grad():
            given_then, future = torch.cat([self.estimate(then), then["reference"]], 1), noise
            for step in range(settings.flow_steps):
                at = torch.full_like(time, step / settings.flow_steps)
                flow = self.slow_decoder(torch.cat([future, at, given_then], 1))
                future = (future + flow / settings.flow_steps).clamp(-_BOUND, _BOUND)
            towards_future = noise.lerp(future, time)
            future_flow = self.slow_decoder(torch.cat([towards_future, time, given_then], 1))
        near = mse_loss(self.decoder(torch.cat([noise.lerp(following, time), time, given], 1)), following - noise)
        far = mse_loss(self.decoder(torch.cat([towards_future, time, given], 1)), future_flow)
        kl = (mean.square() + (2 * self.log_spread).exp() - 1 - 2 * self.log_spread).mean() / 2
        return {
            "next": (1 - settings.discount) * near,
            "future": settings.discount * far,
            "latent": settings.kl * kl * (1 - settings.discount),
        }
