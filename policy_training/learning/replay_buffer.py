"""Recent trajectories, frame by frame."""

import torch
from torch import Tensor

from policy_training.learning.agent import Signals


class ReplayBuffer:
    """Each frame is kept once; a history is gathered when it is drawn."""

    def __init__(self, ticks: int, frames: int) -> None:
        self._capacity, self._length = ticks + frames, frames
        self._kept: list[Tensor] = []
        """(ticks, robots, ...): frames, references, whether the episode ended, and ticks since it started."""

    @property
    def ready(self) -> bool:
        """Whether it holds a whole history, and the tick after it."""
        return bool(self._kept) and len(self._kept[0]) > self._length

    def add(self, frames: Tensor, references: Tensor, ended: Tensor) -> None:
        """One rollout: `ended` is (ticks, robots), and the others have a row for each of those."""
        ended = ended.bool()
        ages = torch.zeros_like(ended, dtype=torch.long)
        age = (self._kept[3][-1] + 1) * ~self._kept[2][-1] if self._kept else ages[0]
        for tick, over in enumerate(ended):
            ages[tick] = age
            age = (ages[tick] + 1) * ~over
        new = [frames.reshape(*ended.shape, -1), references.reshape(*ended.shape, -1), ended, ages]
        self._kept = [
            torch.cat(pair)[-self._capacity :] for pair in zip(self._kept or [n[:0] for n in new], new, strict=True)
        ]

    def draw(self, count: int) -> tuple[Signals, Signals]:
        """The signals of about `count` random ticks, and of the tick after each in the same episode."""
        frames, _, ended, _ = self._kept
        tick = torch.randint(self._length - 1, len(frames) - 1, (count,), device=frames.device)
        robot = torch.randint(frames.shape[1], (count,), device=frames.device)
        goes_on = ~ended[tick, robot]
        tick, robot = tick[goes_on], robot[goes_on]
        return self._signals(tick, robot), self._signals(tick + 1, robot)

    def _signals(self, tick: Tensor, robot: Tensor) -> Signals:
        frames, references, _, ages = self._kept
        # Before an episode's start its first frame repeats, as on the robot.
        back = torch.arange(self._length - 1, -1, -1, device=frames.device).minimum(ages[tick, robot, None])
        rows = (tick[:, None] - back) * frames.shape[1] + robot[:, None]
        history = frames.flatten(0, 1).index_select(0, rows.flatten())
        return {
            "history": history.view(len(tick), self._length * frames.shape[2]),
            "reference": references[tick, robot],
        }
