"""The measures of a policy that plays motions. docs/motions.md states each method."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from surefoot.evaluation.imitation import imitation
from surefoot.evaluation.trials import Arena, Episode, Subject
from surefoot.policy.controller import Controller
from surefoot.policy.motions import STANCE, Repertoire
from surefoot.simulation.terrain import Terrain
from surefoot_core.arrays import Array
from surefoot_core.robot.kinematics import Legs
from surefoot_core.rotations import rotate

EPISODE, MOST_PAYLOAD = 20.0, 6.0
"""[s, kg per hand]"""
_PAUSE = 1.0
"""[s] in the stance before each playing."""
_NUDGE = 0.1
"""[m/s] at most at the start, so that trials with one payload differ."""
_LIFTED, _HIGH = 0.03, 0.25
"""[m] of a foot."""


@dataclass(frozen=True)
class Performance:
    """Of one motion, played over and over. From `joint_error` on, of the first playings that were finished."""

    finished: float
    """The share of trials that got through the first playing without a fall."""
    falls: int
    """Within the whole episode."""
    episode_return: float
    """The sum of the imitation reward, which is at most 1 a tick and 0 after a fall."""
    joint_error: float | None
    """[rad] RMS."""
    drop: float | None
    """[m] the least of the trials' deepest drops of the base."""
    one_leg: float | None
    """[s] with one foot off the ground."""
    foot_high: float | None
    """[s] the least with one foot 0.25 m up."""
    payload_error: float | None
    """[kg] the mean absolute error of the policy's readout, per hand."""


def payload_cases(trials: int, chosen: Sequence[float] = ()) -> dict[str, Array]:
    """[kg] (trials, 2), by name. Each fixed one gets a quarter of the trials."""
    if any(chosen):
        return {"{:g} + {:g}".format(*chosen): np.tile(chosen, (trials, 1))}
    fixed = {"none": (0, 0), "2 + 2": (2, 2), "0 + 4": (0, 4), "6 + 6": (6, 6)}
    cases = {name: np.tile(np.array(load, float), (max(trials // 4, 1), 1)) for name, load in fixed.items()}
    return {"random": np.random.default_rng(0).uniform(0, MOST_PAYLOAD, (trials, 2))} | cases


class _Mixer:
    """Stands between each controller's encoder and its actor."""

    def __init__(self, pilots: list[Controller], shuffle: bool) -> None:
        buffers = [pilot.signals.get("latent", np.zeros(0)) for pilot in pilots]
        self.latents, self._shuffle = np.array(buffers), shuffle
        for i, pilot in enumerate(pilots):
            pilot.runs.insert(-1, partial(self._pass_on, i, buffers[i]))

    def _pass_on(self, robot: int, latent: Array) -> None:
        self.latents[robot] = latent
        latent[:] = self.latents[robot - self._shuffle]


def perform(
    subject: Subject, motion: str, payloads: Array, seconds: float = EPISODE, shuffle: bool = False
) -> tuple[Performance, Array]:
    """One trial per payload; also the latents, (ticks, trials, width). With `shuffle`, each gets its neighbour's."""
    policy, count = subject.policy, len(payloads)
    arena = Arena(subject, [Episode(Terrain(), payload=tuple(payload)) for payload in payloads])
    arena.world.base_twist[:, :2] = np.random.default_rng(1).uniform(-_NUDGE, _NUDGE, (count, 2))
    motions, legs, period = (
        Repertoire(policy.motions, len(policy.manifest.joints)),
        Legs(subject.robot),
        policy.manifest.period,
    )
    pause = round(_PAUSE / period)
    playing = np.concatenate([np.full(pause, STANCE), motions.starts[motion] + np.arange(len(policy.motions[motion]))])
    log, latents = [], list[Array]()
    mixer = _Mixer(arena.pilots, shuffle)
    for row in np.resize(playing, max(round(seconds / period), len(playing) + pause)):
        state, name = arena.world.state(), None if row == STANCE else motion
        assert state.position is not None
        targets = [pilot.step(state.row(i), motion=name).position for i, pilot in enumerate(arena.pilots)]
        latents.append(mixer.latents.copy())
        feet = legs.feet(state.joint_position)
        heights = (
            np.array([rotate(state.orientation, feet[:, foot])[:, 2] for foot in range(2)]).T + state.position[:, 2:]
        )
        reward = np.sum(list(imitation(state, heights, motions, np.full(count, row), period).values()), 0)
        readout = np.array([pilot.estimates.get("payload", np.full(2, np.nan)) for pilot in arena.pilots])
        error = np.square(state.joint_position - motions.poses.joint_position[row]).mean(1)
        log.append((arena.fallen, reward, error, state.position[:, 2], heights.max(1), abs(readout - payloads).mean(1)))
        arena.advance(np.array(targets))
    fallen, reward, *figures = map(np.array, zip(*log, strict=True))
    finished = ~fallen[len(playing) + pause - 1]
    error, height, lift, miss = (values[pause : len(playing), finished] for values in figures)

    def over_finished(values: Array, summary: str = "mean") -> float | None:
        return float(getattr(values, summary)()) if values.size and np.isfinite(values).all() else None

    return Performance(
        float(finished.mean()),
        int(fallen[-1].sum()),
        float((reward * ~fallen)[: round(seconds / period)].sum(0).mean()),
        over_finished(np.sqrt(error.mean(0))),
        over_finished(arena.height - height.min(0), "min"),
        over_finished((lift > _LIFTED).sum(0) * period),
        over_finished((lift > _HIGH).sum(0) * period, "min"),
        over_finished(miss),
    ), np.array(latents)
