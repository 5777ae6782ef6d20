"""What an evaluation measures: for each heading, its cases and the function that measures one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from functools import partial
from statistics import mean
from typing import Any

from surefoot.evaluation import measures
from surefoot.evaluation.motions import payload_cases, perform
from surefoot.evaluation.trials import Subject
from surefoot.simulation.mapper import MapFaults

Plan = dict[str, tuple[Iterable[Any], Callable[[Any], Any]]]
NOISES, OFFSETS, SWEEP_RISE = (0.0, 0.05, 0.1, 0.2), (-0.2, -0.1, 0.0, 0.1, 0.2), 0.14
"""[m]"""
SHUFFLED = "random, latent shuffled"


def walking_plan(subject: Subject, seconds: float, rises: Sequence[float], trials: int, sweep: bool) -> Plan:
    """A biped skips the stairs, and a blind policy the bad maps."""
    climb = partial(measures.stair_success, subject, trials=trials)
    sweep = sweep and bool(subject.policy.manifest.scan_pattern)
    return {
        "tracking": (measures.GROUNDS, lambda ground: asdict(measures.tracking(subject, ground, seconds))),
        "stairs": (() if subject.robot.balances else rises, climb),
        "map_noise": (NOISES * sweep, lambda level: mean(climb(SWEEP_RISE, faults=MapFaults(noise=level)))),
        "map_offset": (OFFSETS * sweep, lambda level: mean(climb(SWEEP_RISE, faults=MapFaults(offset=level)))),
    }


def motion_plan(subject: Subject, trials: int, sweep: bool) -> Plan:
    """Random payloads, or the subject's own; with `sweep`, also fixed ones and a shuffled latent."""
    payloads = payload_cases(trials, subject.payload)
    cases = [*payloads, *[SHUFFLED] * ("random" in payloads and len(subject.policy.networks) > 1)]

    def measure(motion: str, case: str) -> dict[str, Any]:
        return asdict(perform(subject, motion, payloads[case.partition(",")[0]], shuffle=case == SHUFFLED)[0])

    return {motion: (cases if sweep else cases[:1], partial(measure, motion)) for motion in subject.policy.motions}
