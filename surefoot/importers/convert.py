"""From an export to a policy file."""

import hashlib
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from surefoot.importers import isaac_descriptors, isaac_lab, mjlab, rl_sar, unitree_deploy, unitree_rl_gym
from surefoot.importers.description import Facts, PolicyDescription, to_manifest
from surefoot.importers.source import SourceNetwork, open_onnx
from surefoot.policy.controller import Controller
from surefoot.policy.file import PolicyFile
from surefoot.policy.manifest import Manifest
from surefoot.policy.step import Step
from surefoot.policy.trace import Trace, TraceRecorder, verify_trace
from surefoot.simulation.terrain import rough
from surefoot_core.errors import SurefootError, unknown
from surefoot_core.files import read_yaml
from surefoot_core.resources import shipped
from surefoot_core.robot import Robot
from surefoot_core.rotations import from_rpy
from surefoot_core.state import RobotState

_FORMATS = (unitree_rl_gym, unitree_deploy, isaac_lab, isaac_descriptors, rl_sar)
_TRACE_TICKS = 40


def import_policy(source: Path, robot: Robot, configs: Sequence[Path] = (), preset: str | None = None) -> PolicyFile:
    """`source` is a network, or a folder with one network and its configuration. It is not yet rehearsed."""
    path, found = _locate(source)
    network = _open(path)
    files = {file: read_yaml(file) for file in configs}
    if preset is not None:
        presets = shipped("config/presets", ".yaml")
        if preset not in presets:
            raise unknown("preset", preset, presets)
        files = {presets[preset]: read_yaml(presets[preset])} | files
    elif not any(each.recognises(config) for each in _FORMATS for config in files.values()):
        files = _worth_reading(found) | files
    facts = _facts(files, robot, network.metadata)
    if not facts:
        raise SurefootError(
            f"nothing describes {path.name}; give its configuration or a description with --config, "
            f"or choose a --preset from: {', '.join(shipped('config/presets', '.yaml'))}"
        )
    names = [file.name for file in files]
    origin = {"imported_from": path.name, "sha256": hashlib.sha256(path.read_bytes()).hexdigest(), "with": names}
    manifest = to_manifest(facts, robot, network.wiring, origin, ", ".join(names) or path.name)
    controller = Controller(PolicyFile(manifest, {"actor": network.model}, {}))
    trace = _source_trace(manifest, network)
    try:
        verify_trace(trace, controller.step)
    except SurefootError as error:
        raise SurefootError(f"the ONNX form of {path.name} does not act as the original; export it as ONNX") from error
    return PolicyFile(manifest, {"actor": network.model}, trace)


def _locate(source: Path) -> tuple[Path, list[Path]]:
    """The network, and the YAML files that lie with it in a folder."""
    if not source.is_dir():
        return source, []
    files = sorted(file for depth in ("*", "*/*") for file in source.glob(depth))
    onnx_files = [file for file in files if file.suffix.lower() == ".onnx"]
    networks = onnx_files or [file for file in files if file.suffix.lower() in (".pt", ".jit")]
    if len(networks) != 1:
        listed = ", ".join(str(file.relative_to(source)) for file in networks)
        raise SurefootError(
            f"{source} must hold one .onnx or .pt network, but holds: {listed or 'none'}; name the file"
        )
    return networks[0], [file for file in files if file.suffix.lower() in (".yaml", ".yml")]


def _open(path: Path) -> SourceNetwork:
    if path.suffix.lower() == ".onnx":
        return open_onnx(path)
    from surefoot.importers.torchscript import open_torchscript

    return open_torchscript(path)


def _worth_reading(paths: list[Path]) -> dict[Path, dict[str, Any]]:
    """A folder may also hold files that describe something else."""
    return {
        path: config
        for path in paths
        if (config := read_yaml(path))
        and (set(config) <= set(PolicyDescription.model_fields) or any(f.recognises(config) for f in _FORMATS))
    }


def _facts(files: dict[Path, dict[str, Any]], robot: Robot, metadata: dict[str, str]) -> Facts:
    """The export's own facts, under those of any descriptions."""
    facts: Facts = {}
    described = dict(files)
    for each in _FORMATS:
        if own := {path: described.pop(path) for path in list(described) if each.recognises(described[path])}:
            merged = {key: value for config in own.values() for key, value in config.items()}
            facts = facts or _translated(partial(each.translate, merged, robot, metadata), ", ".join(map(str, own)))
    if not facts and "observation_names" in metadata:
        facts = _translated(partial(mjlab.translate, metadata), "the network's metadata")
    for description in described.values():
        facts |= description
    return facts


def _translated(translate: Callable[[], Facts], source: str) -> Facts:
    try:
        return translate()
    except KeyError as error:
        raise SurefootError(f"{source} lacks `{error.args[0]}`; add it") from error
    except SurefootError as error:
        raise SurefootError(f"{source}: {error}") from error
    except (TypeError, ValueError, IndexError, AttributeError, ArithmeticError, re.error) as error:
        raise SurefootError(f"{source} has a value of the wrong kind or length: {error}") from error


def _source_trace(manifest: Manifest, network: SourceNetwork) -> Trace:
    """The original network's targets, for seeded states around the stance on uneven ground."""
    rng, step, recorder = np.random.default_rng(0), Step(manifest), TraceRecorder(rough(0.12))
    stance = np.array([joint.stance for joint in manifest.joints.values()])
    limits = np.array([bounds for _, bounds in manifest.command_limits]).T
    for _ in range(_TRACE_TICKS):
        q, dq = rng.normal(stance, 0.1), rng.normal(0, 1, stance.size)
        orientation = from_rpy(*rng.normal(0, (0.05, 0.05, 2)))
        angular, linear = rng.normal(0, 0.3, (2, 3))
        state = RobotState(q, dq, orientation, angular, linear, rng.normal((3, 0, 0.6), 0.03))
        velocity = rng.uniform(limits[0], limits[1], 3)
        step.observe(state, velocity, recorder)
        action = step.actions.clipped(network.run(step.groups["observation"]))
        recorder.add(state, velocity, step.actions.targets(action))
        step.advance(action)
    return recorder.trace()
