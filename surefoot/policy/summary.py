"""A policy in an operator's words, and how two differ."""

import hashlib
from collections import defaultdict

from surefoot.policy.file import PolicyFile
from surefoot.policy.manifest import TermSetting
from surefoot.policy.step import Step


def _term(setting: TermSetting) -> str:
    scales = set(setting.scale) if isinstance(setting.scale, tuple) else {setting.scale}
    scale = "" if scales == {1.0} else f" x{scales.pop():g}" if len(scales) == 1 else f" x{list(setting.scale)}"  # type: ignore[arg-type]
    clip = f" within {list(setting.clip)}" if setting.clip else ""
    return f"{setting.term}{clip}{scale}{f' ({setting.history} frames)' * (setting.history > 1)}"


def summarise(policy: PolicyFile) -> dict[str, str]:
    """One line per fact."""
    manifest = policy.manifest
    motions = (f"{name} ({len(table) * manifest.period:.1f} s)" for name, table in policy.motions.items())
    rehearsal, needs = manifest.rehearsal, Step(manifest, motions=policy.motions).needs
    verdict = "not rehearsed"
    if rehearsal:
        verdict = f"{'passed' if rehearsal.passed else 'FAILED'} on {', '.join(rehearsal.robots)}: {rehearsal.summary}"
    return {
        "robot": manifest.robot,
        "rate": f"{1 / manifest.period:g} Hz",
        "drives": f"{len(manifest.actions)} of {len(manifest.joints)} joints",
        "needs a map": "yes" if "terrain" in needs else "no",
        "needs base velocity": "yes" if "linear_velocity" in needs else "no",
        "IMU frame": "torso" if manifest.sensor_joint else "base",
        "observes": ", ".join(_term(term) for group in manifest.observations.values() for term in group.terms),
        "motions": ", ".join(motions) or "none",
        "networks": ", ".join(f"{n.name}{' (recurrent)' * bool(n.state)}" for n in manifest.networks),
        "estimates": ", ".join(manifest.estimates) or "nothing",
        **{f"{axis} limits": f"{low:g} to {high:g}" for axis, (low, high) in manifest.command_limits},
        "rehearsal": verdict,
        "origin": ", ".join(f"{key} {value}" for key, value in manifest.origin.items() if key != "recipe"),
    }


def _details(policy: PolicyFile) -> dict[tuple[str, str], str]:
    """Facts too fine for the summary, by kind and by what they belong to."""
    manifest = policy.manifest
    facts = {(key, joint): f"{value:g}" for joint, each in manifest.joints.items() for key, value in each}
    for place, action in enumerate(manifest.actions):
        facts |= {(f"action {key}", action.joint): str(value) for key, value in action if key != "joint"}
        facts["action number", action.joint] = str(place)
    for group in manifest.observations.values():
        for term in group.terms:
            facts |= {(key, term.term): str(value) for key, value in term.params.items()}
            if term.history > 1:
                facts["history layout", term.term] = f"{group.layout}, {group.order}, filled by {group.fill}"
    return facts | {("weights", n): hashlib.sha256(model).hexdigest()[:12] for n, model in policy.networks.items()}


def differences(first: PolicyFile, second: PolicyFile) -> dict[str, tuple[str, str]]:
    """What differs, with the first's value and the second's. Joints that change alike share a line."""
    before, after = summarise(first), summarise(second)
    found = {fact: (before[fact], after[fact]) for fact in before if before[fact] != after[fact]}
    old, new, alike = _details(first), _details(second), defaultdict(list)
    for kind, owner in old:
        if new.get((kind, owner), old[kind, owner]) != old[kind, owner]:
            alike[kind, old[kind, owner], new[kind, owner]].append(owner)
    ordered = sorted(alike.items(), key=lambda item: item[0][0])
    return found | {f"{kind} of {', '.join(owners)}": (was, now) for (kind, was, now), owners in ordered}
