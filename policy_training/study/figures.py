"""What a study measures of one policy: a flat table of named figures."""

from statistics import mean
from typing import Any

import numpy as np
from sklearn.manifold import TSNE

from surefoot.evaluation import measures
from surefoot.evaluation.motions import payload_cases, perform
from surefoot.evaluation.plans import NOISES, OFFSETS, SWEEP_RISE
from surefoot.evaluation.trials import Subject
from surefoot.simulation.mapper import MapFaults

_RISES, _SECONDS, _POINTS = (0.10, 0.14, 0.18, 0.22, 0.26), 5.0, 120


def walking_figures(subject: Subject, trials: int) -> dict[str, Any]:
    """A blind policy does the same under every map."""
    figures: dict[str, float] = {}
    tracked = {ground: measures.tracking(subject, ground, _SECONDS) for ground in measures.GROUNDS}
    for ground, tracking in tracked.items():
        figures |= {f"{ground} error, m/s": tracking.error, f"{ground} falls": tracking.falls}
    by_tread = {rise: measures.stair_success(subject, rise, trials) for rise in _RISES}
    figures |= {f"success at {rise:.2f} m": mean(shares) for rise, shares in by_tread.items()}
    for kind, levels in (("noise", NOISES), ("offset", OFFSETS)):
        for level in levels:
            success, rough = mean(by_tread[SWEEP_RISE]), tracked["rough"]
            if level and subject.policy.manifest.scan_pattern:
                faults = MapFaults(**{kind: level})
                success = mean(measures.stair_success(subject, SWEEP_RISE, trials, faults))
                rough = measures.tracking(subject, "rough", _SECONDS, faults)
            found = {"success": success, "rough error": rough.error, "rough falls": rough.falls}
            figures |= {f"{name} under {kind} {level:+.2f}": value for name, value in found.items()}
    return {"figures": figures, "success_by_tread": by_tread}


def motion_figures(subject: Subject, trials: int) -> dict[str, Any]:
    """Also a t-SNE of some latents: x, y, the motion's number, and the payload [kg] of both hands."""
    figures: dict[str, float | None] = {}
    cases, rng, points, misses = payload_cases(3 * trials), np.random.default_rng(0), [], []
    for number, motion in enumerate(subject.policy.motions):
        performance, latents = perform(subject, motion, cases["random"])
        figures |= {f"return, {motion}": performance.episode_return, f"finished, {motion}": performance.finished}
        if performance.payload_error is not None:
            misses.append(performance.payload_error)
        ticks, robots = rng.integers(min(len(latents), 500), size=_POINTS), rng.integers(3 * trials, size=_POINTS)
        points.append(np.column_stack([latents[ticks, robots], [number] * _POINTS, cases["random"][robots].sum(1)]))
    first = next(iter(subject.policy.motions))
    laden = perform(subject, first, cases["0 + 4"], seconds=0)[0]
    figures[f"s on one leg, {first}, 4 kg right"] = (laden.one_leg or 0.0) * laden.finished
    figures["error of the latent's payload readout, kg"] = mean(misses) if misses else None
    table = np.concatenate(points)
    if table.shape[1] < 4:
        return {"figures": figures}
    embedded = np.column_stack([TSNE(random_state=0).fit_transform(table[:, :-2]), table[:, -2:]])
    return {"figures": figures, "latents": embedded.round(1).tolist()}
