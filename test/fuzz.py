"""Mutate valid inputs of each parser. Anything but a result or a SurefootError, within 5 s and 4 GB, is a finding.

python test/fuzz.py {policy,wire,map,robot,description} SECONDS [SEED]
"""

import copy
import io
import json
import random
import resource
import signal
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from collections import Counter
from hashlib import sha256
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import yaml

from elevation_bridge import ElevationMap
from elevation_bridge.keeper import MapKeeper, MapSettings, Placement
from surefoot import Controller, RobotState, SurefootError
from surefoot.importers.description import to_manifest
from surefoot.importers.source import actor_wiring
from surefoot.policy.file import find_policy
from surefoot.policy.step import Step
from surefoot.robots import load_robot
from surefoot.simulation.model import build_model
from surefoot_core.resources import share, shipped
from surefoot_core.robot.kinematics import Legs
from surefoot_core.sample import CorruptSampleError
from surefoot_core.wire.unitree import LOW_STATE, UnitreeCodec

NUMBERS = [0, -1, 1, 2, 7, 255, 10**6, 2**31, 10**30, 1e-30, 1e-320, 1e30, 1e308, -1e308, np.nan, np.inf, 0.5]
VALUES = [*NUMBERS, None, True, "", "x", "(", ".*", "{}", "{side", "../a", "\0", [], {}, [[]], [0] * 3, {"x": 1}]
ANYMAL, CODEC = load_robot("anymal_c"), UnitreeCodec(load_robot("h1_2").joint_names)
ROBOTS = [yaml.safe_load(path.read_text()) for path in shipped("config/robots", ".yaml").values()]


def places(tree):
    children = tree.items() if isinstance(tree, dict) else enumerate(tree) if isinstance(tree, list) else ()
    for key, child in children:
        yield tree, key
        if key != "usual" or random.random() < 0.02:
            yield from places(child)


def mutated(tree):
    tree = copy.deepcopy(tree)
    for _ in range(random.choice((1, 1, 2, 3))):
        (parent, key), (donor, given) = random.choices(list(places(tree)), k=2)
        if (way := random.random()) < 0.15:
            del parent[key]
        elif way < 0.25 and isinstance(parent, list):
            parent.append(copy.deepcopy(parent[key]))
        else:
            parent[key] = copy.deepcopy(donor[given] if way < 0.5 else random.choice(VALUES))
    return tree


def flipped(content, within=None):
    changed = bytearray(content)
    for _ in range(random.choice((1, 2, 8))):
        at = random.randrange(min(within or len(changed), len(changed)))
        changed[at : at + random.choice((1, 1, 4))] = random.choice([random.randbytes(1), b"\xff" * 4, b"\0" * 4])
    return bytes(changed)


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def unzipped(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def policy_case(file):
    """With the hashes made anew, or nothing would get past them."""
    members = unzipped(find_policy(random.choice(("anymal_ppal", "h1_2_pao"))))
    fields, part = json.loads(members.pop("manifest.json")), random.choice([*members, None, None, None, None])
    del fields["hashes"]
    if part is None:
        fields = mutated(fields | {"origin": {}})
    elif part.endswith(".npz"):
        arrays = unzipped(io.BytesIO(members[part]))
        name = random.choice(list(arrays))
        members[part] = zipped(arrays | {name: flipped(arrays[name], random.choice((128, None)))})
    else:
        members[part] = flipped(members[part], 4000)
    hashes = {n: sha256(m).hexdigest() for n, m in (members | {"manifest.json": json.dumps(fields).encode()}).items()}
    file.write_bytes(zipped(members | {"manifest.json": json.dumps(fields | {"hashes": hashes})}))
    Controller.load(file)


def wire_case(_):
    record = np.zeros((), LOW_STATE.dtype)
    record["imu"]["quaternion"][0] = 1
    message = flipped(LOW_STATE.pack(record))
    if len(message) == LOW_STATE.size:
        message = message[:-4] + LOW_STATE.crc(np.frombuffer(message, np.uint8))
    assert CODEC.decode(message).state.defect(27) is None
    CODEC.vitals(message)


def map_case(_):
    """ROS gives every field its type, so only values vary."""

    def often(value, others=NUMBERS):
        return value if random.random() < 0.92 else random.choice(others)

    def count(value):
        return often(value, (0, 1, 7, 65535))

    def layer():
        labels = often(("column_index", "row_index"), (("row_index", "column_index"), ("",), ()))
        dim = [SimpleNamespace(label=label, size=count(60)) for label in labels]
        heights = np.where(
            np.random.default_rng(0).random(count(3600)) < often(0.1), float(often(np.nan)), float(often(0.0))
        )
        return SimpleNamespace(layout=SimpleNamespace(dim=dim, data_offset=count(0)), data=heights.astype("f4"))

    resolution, names = float(often(0.04)), ([], ["a"], ["elevation"] * 2, ["a", "elevation"])
    lengths = {name: float(often(60 * resolution)) for name in ("length_x", "length_y")}
    pose = SimpleNamespace(position=SimpleNamespace(x=float(often(0.0)), y=float(often(0.0))))
    message = SimpleNamespace(
        info=SimpleNamespace(resolution=resolution, pose=pose, **lengths),
        **{"layers": often(["elevation", "a"], names), "basic_layers": often(["a"], names)},
        **{
            "data": [layer() for _ in range(often(2, (0, 1)))],
            "outer_start_index": count(3),
            "inner_start_index": count(0),
        },
    )
    keeper, stance = MapKeeper(Legs(ANYMAL), MapSettings()), ANYMAL.per_joint("stance")
    keeper.observe(RobotState(stance, 0 * stance, (1, 0, 0, 0), (0, 0, 0), position=(0, 0, 0.53)))
    keeper.receive(message, 1, 0.0)
    keeper.assess(0.0, Placement(np.zeros(3), np.array([1.0, 0, 0, 0])))
    ElevationMap.from_message(message).heights_at([(0, 0), (often(1.0), often(1.0))], often("linear", ["nearest"]))


def robot_case(file):
    file.write_text(yaml.safe_dump(mutated(random.choice(ROBOTS))))
    robot = load_robot(file)
    Legs(robot).feet(robot.per_joint("stance"))
    build_model(robot, 0.002)


def description_case(_):
    facts = mutated(yaml.safe_load(share("config", "presets", "isaaclab_anymal_rough.yaml").read_text()))
    Step(to_manifest(facts, ANYMAL, actor_wiring("observation", "action", {}), {}, "a description"))


def overdue(*_):
    raise KeyboardInterrupt("it took over 5 s")


def fuzz(name, seconds, seed=0):
    """The outcomes, counted."""
    outcomes, deadline = Counter(), time.monotonic() + seconds
    with tempfile.TemporaryDirectory() as scratch:
        while time.monotonic() < deadline:
            random.seed(seed := seed + 1)
            signal.setitimer(signal.ITIMER_PROF, 5)
            try:
                globals()[f"{name}_case"](Path(scratch, "input.yaml"))
                outcomes["result"] += 1
            except (SurefootError, CorruptSampleError):
                outcomes["refusal"] += 1
            except (Exception, KeyboardInterrupt) as error:
                last = [
                    frame for frame in traceback.extract_tb(error.__traceback__) if "-packages" not in frame.filename
                ][-1]
                if (finding := f"{type(error).__name__} at {last.filename}:{last.lineno}") not in outcomes:
                    print(f"case {seed}: {finding}: {error!s:.150}", flush=True)
                outcomes[finding] += 1
            signal.setitimer(signal.ITIMER_PROF, 0)
    return outcomes


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
    signal.signal(signal.SIGPROF, overdue)
    warnings.simplefilter("ignore")
    print(outcomes := fuzz(sys.argv[1], *map(int, sys.argv[2:])))
    sys.exit(bool(outcomes.keys() - {"result", "refusal"}))
