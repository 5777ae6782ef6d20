"""The measures. docs/training.md states each method."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surefoot.evaluation.trials import Episode, Subject, run_episodes
from surefoot.simulation.mapper import MapFaults
from surefoot.simulation.terrain import Rough, Terrain, stairs
from surefoot_core.arrays import Array
from surefoot_core.rotations import heading
from surefoot_core.state import RobotState

COMMANDS = np.array([(0.5, 0, 0), (1, 0, 0), (-0.5, 0, 0), (0, 0.5, 0), (0, 0, 0.8), (0.5, -0.3, 0.5), (0, 0, 0)])
TREADS = (0.28, 0.32, 0.36)
GROUNDS = {"flat": Terrain(), "rough": Terrain(rough=Rough(0.0, 0.08))}
_STAIR_SPEED, _STAIR_SECONDS, _SETTLING = 0.7, 10.0, 1.0


@dataclass(frozen=True)
class Tracking:
    """Root mean squares over the seven commands, without each one's first second."""

    error: float
    """[m/s] of the planar velocity, tick by tick."""
    mean_error: float
    """[m/s] of its one-second means."""
    yaw_error: float
    """[rad/s] of one-second means."""
    estimate_error: float | None
    """[m/s] of the policy's estimate of its velocity."""
    standing_drift: float
    """[m] moved at zero command."""
    falls: int


def _rms(errors: Array) -> float:
    return float(np.sqrt((errors**2).sum(-1).mean()))


def tracking(subject: Subject, ground: str, seconds: float, faults: MapFaults | None = None) -> Tracking:
    """Each command for `seconds`, within the policy's limits."""
    manifest = subject.policy.manifest
    commands = COMMANDS.clip(*np.array([bounds for _, bounds in manifest.command_limits]).T)
    # Each starts upstream, so as to stay on the rough patch.
    starts = -2.4 * commands[:, :2] * (commands[:, 2:] == 0)
    episodes = [Episode(GROUNDS[ground], x, y, 0.0, faults or MapFaults()) for x, y in starts]
    log = run_episodes(subject, episodes, seconds, lambda _: commands)
    second = round(_SETTLING / manifest.period)
    errors = log.velocity[second:] - commands
    means = errors[: len(errors) // second * second].reshape(-1, second, *commands.shape).mean(1)
    estimate = _rms(log.estimate[second:])
    drift = float(np.linalg.norm(log.position[-1, -1, :2] - log.position[second, -1, :2]))
    return Tracking(
        _rms(errors[..., :2]),
        _rms(means[..., :2]),
        _rms(means[..., 2:]),
        None if np.isnan(estimate) else estimate,
        drift,
        int(log.fallen[-1].sum()),
    )


def _hold_heading(state: RobotState) -> Array:
    yaw = np.angle(heading(state.orientation))
    return np.column_stack([np.full(len(yaw), _STAIR_SPEED), np.zeros(len(yaw)), -yaw.clip(-1, 1)])


def stair_success(subject: Subject, rise: float, trials: int, faults: MapFaults | None = None) -> Sequence[float]:
    """Per tread, the share of `trials` that get 0.5 m past the top of five steps without a fall."""
    rng = np.random.default_rng(0)
    episodes = [
        Episode(
            stairs(rise, tread, landing=8.0), rng.uniform(-0.15, 0.15), 0, rng.uniform(-0.2, 0.2), faults or MapFaults()
        )
        for tread in TREADS
        for _ in range(trials)
    ]
    goals = [each.terrain.goal for each in episodes]
    log = run_episodes(subject, episodes, _STAIR_SECONDS, _hold_heading, goals)
    arrived = ((log.position[..., 0] > goals) & ~log.fallen).any(0)
    return list(map(float, arrived.reshape(len(TREADS), trials).mean(1)))
