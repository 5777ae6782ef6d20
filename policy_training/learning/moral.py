"""MorAL, MorAL+ and PPAL: the estimate is the velocity and the morphology, learned by regression."""

from collections.abc import Iterator, Mapping

import torch
from torch import Tensor
from torch.nn.functional import smooth_l1_loss

from policy_training.learning.agent import Agent, Experience, Losses, Signals
from policy_training.learning.networks import Perceptron
from policy_training.recipe import WalkingRecipe

_VELOCITY_WEIGHT = 4.0


class Moral(Agent):
    """The variants differ in the task's signals alone. PPO's gradient does not reach the estimator."""

    def __init__(self, recipe: WalkingRecipe, widths: Mapping[str, int], frame: int, actions: int) -> None:
        super().__init__(widths, frame, widths["truth"], actions, recipe.learning)
        self.estimator = Perceptron(widths["history"], recipe.learning.estimator, widths["truth"])

    def estimate(self, signals: Signals) -> Tensor:
        """From the history."""
        estimate: Tensor = self.estimator(signals["history"])
        return estimate

    def readout(self, estimate: Tensor) -> Tensor:
        """The estimate itself."""
        return estimate

    def lessons(self, experience: Experience) -> Iterator[Losses]:
        """One pass over the rollout and its mirror image."""
        history, truth = experience.signals["history"], experience.signals["truth"]
        for rows in torch.randperm(len(truth), device=truth.device).chunk(2 * self.settings.minibatches):
            guess = self.estimator(history.index_select(0, rows))
            # Huber's loss, so that the errors of pushes and falls do not drown those of plain walking.
            errors = smooth_l1_loss(guess, truth[rows].float(), reduction="none", beta=0.1).mean(0)
            yield {"velocity": _VELOCITY_WEIGHT * errors[:3].mean(), "traits": errors[3:].mean()}
