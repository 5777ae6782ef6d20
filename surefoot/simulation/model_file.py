"""A user's MJCF or URDF, with or without its meshes."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from surefoot.simulation.shapes import add_shape
from surefoot_core.errors import SurefootError
from surefoot_core.files import read_bytes
from surefoot_core.resources import shipped
from surefoot_core.robot import Drive, Link, Robot, load_description
from surefoot_core.robot.description import Base
from surefoot_core.rotations import rotate

MAX_BYTES = 16 << 20
_UNLIMITED_TORQUE = 1000.0
_SAME_LEG = 0.01
"""[m] within which a file's leg is a description's."""
_GUESSED = {"mass": 1.0, "com": (0, 0, 0), "inertia": (1, 1, 1)}


def open_model_file(path: Path) -> Any:
    """The robot alone: floating, with feet, and without the file's scene, motors and sensors."""
    spec, model, stripped = _load(path)
    known = _recognise(model)
    feet = {known.links[i].name: shape for i, shape in known.feet.items()} if known else {}
    if known and set(known.joint_names) < set(_hinges(model)):
        for extra in set(_hinges(model)) - set(known.joint_names):  # Fingers, or a payload's mount, are locked.
            spec.delete(spec.joint(extra))
    if known and known.drive.elasticity:
        for joint in spec.joints:  # The drive's model has the damping and friction that these stand in for.
            joint.damping, joint.frictionloss = 0 * joint.damping, 0.0
    for joint in _lowest_joints(model):
        limb = model.body_weldid == model.body_weldid[model.jnt_bodyid[joint]]
        name = model.joint(joint).name
        lost = any(model.body(body).name in stripped for body in np.flatnonzero(limb))
        if (limb[model.geom_bodyid] & (model.geom_conaffinity > 0)).any() and not (lost and name in feet):
            continue
        if name not in feet:
            raise SurefootError(
                f"{path} has no foot past {name}, as its meshes are absent; "
                "put them beside it, or give the foot a primitive shape"
            )
        add_shape(spec.joint(name).parent, feet[name], f"foot/{name}")
    return spec


def robot_from_model_file(path: Path) -> Robot:
    """A shipped description with this model, if it is that robot; else what the file alone tells."""
    _, model, _ = _load(path)
    joints = _hinges(model)
    known = _recognise(model)
    if known and set(known.joint_names) <= set(joints):
        # A file states its own armature and damping, but cannot state an elastic drive.
        return replace(known, model_file=path, kin=known.name, drive=known.drive if known.drive.elasticity else Drive())
    # A relative, such as a Go1 beside the A1, lends its stance, gains and protocol.
    kin = next((robot for robot in _shipped() if list(robot.joint_names) == joints), None)
    feet = {model.joint(joint).name for joint in _lowest_joints(model)}
    links = []
    for i, name in enumerate(joints):
        joint = model.joint(name)
        fields = {"origin": (0, 0, 0), "axis": "z", "speed": 30, "kp": 40, "kd": 2, "parent": -1} | _GUESSED
        fields |= dict(kin.links[i]) if kin else {}
        fields |= {
            "name": name,
            "range": tuple(joint.range) if joint.limited[0] else (-2 * np.pi, 2 * np.pi),
            "torque": _torque_limit(model, joint.id),
            "shapes": [{"at": (0, 0, 0), "part": "foot"}] if name in feet else [],
        }
        links.append(Link.model_validate(fields))
    base = Base.model_validate({"name": model.body(int(model.joint("floating_base").bodyid[0])).name} | _GUESSED)
    protocol, rate = (kin.protocol, kin.rate) if kin else ("unitree", 500.0)
    return Robot(
        path.stem, protocol, rate, None, 3.0, Drive(), base, tuple(links), path, False, kin.name if kin else None
    )


def _shipped() -> list[Robot]:
    return [Robot.from_description(load_description(name)) for name in shipped("config/robots", ".yaml")]


def _hinges(model: Any) -> list[str]:
    """In the order of the motors, where each has one."""
    hinges, driven = np.flatnonzero(model.jnt_type == mujoco.mjtJoint.mjJNT_HINGE), model.actuator_trnid[:, 0]
    return [model.joint(j).name for j in (driven if sorted(driven) == list(hinges) else hinges)]


def _torque_limit(model: Any, joint: int) -> float:
    limits = [model.jnt_actfrcrange[joint, 1]]
    for motor in np.flatnonzero(model.actuator_trnid[:, 0] == joint):
        direct = model.actuator_biastype[motor] == mujoco.mjtBias.mjBIAS_NONE
        ranges = model.actuator_ctrlrange if direct else model.actuator_forcerange
        limits.append(ranges[motor, 1] * abs(model.actuator_gear[motor, 0]))
    return float(min((limit for limit in limits if limit > 0), default=_UNLIMITED_TORQUE))


def _anchors(model: Any) -> Any:
    """[m] where each joint is in the base frame, with all joints at zero."""
    data = mujoco.MjData(model)
    data.qpos[:] = 0.0
    mujoco.mj_kinematics(model, data)
    return data.xanchor


def _lowest_joints(model: Any) -> list[int]:
    """The joints that carry the feet: those at the ends of the lowest limbs."""
    heights = _anchors(model)[:, 2]
    ends = [j for j in range(1, model.njnt) if model.jnt_dofadr[j] not in model.dof_parentid]
    return [j for j in ends if heights[j] < 0.8 * heights[ends].min()]


def _anchor(robot: Robot, link: int) -> Any:
    """The same, of one joint of a description."""
    place, mountings = np.zeros(3), robot.mountings
    for i in reversed(robot.chain(link)):
        place = robot.links[i].origin + rotate(mountings[i], place)
    return place


def _recognise(model: Any) -> Robot | None:
    """The shipped robot whose legs these are."""
    anchors, joints = _anchors(model), _hinges(model)
    for robot in _shipped():
        feet = {robot.links[i].name: _anchor(robot, i) for i in robot.feet}
        if all(
            name in joints and np.abs(anchors[model.joint(name).id] - place).max() < _SAME_LEG
            for name, place in feet.items()
        ):
            return robot
    return None


def _load(path: Path) -> tuple[Any, Any, set[str]]:
    """The spec, its model, and the bodies that lost a colliding mesh."""
    read_bytes(path, MAX_BYTES)
    try:
        spec = mujoco.MjSpec.from_file(str(path))
        stripped = _drop_absent_meshes(spec, path.parent)
        base = spec.worldbody.first_body()
        if base is None:
            raise ValueError("it has no bodies")
        for joint in [joint for joint in spec.joints if joint.type == mujoco.mjtJoint.mjJNT_FREE][:1]:
            joint.name = "floating_base"
        if spec.joint("floating_base") is None:
            base.add_freejoint(name="floating_base")
        if path.suffix.lower() == ".urdf":
            _weigh_as_urdf_means(spec)
        for element in (*spec.worldbody.geoms, *spec.keys, *spec.sensors, *spec.hfields):
            spec.delete(element)
        model = spec.compile()
        for motor in list(spec.actuators):
            spec.delete(motor)
    except ValueError as error:
        raise SurefootError(f"MuJoCo cannot load {path}: {' '.join(str(error).split())}") from error
    if not _hinges(model) or not _lowest_joints(model):
        raise SurefootError(f"{path} has no legs: no hinge joint lies below its base")
    return spec, model, stripped


def _drop_absent_meshes(spec: Any, folder: Path) -> set[str]:
    absent = [mesh for mesh in spec.meshes if mesh.file and not (folder / spec.meshdir / mesh.file).is_file()]
    names = {mesh.name or Path(mesh.file).stem for mesh in absent}
    stripped = set()
    for geom in list(spec.geoms):
        geom.material = ""
        if geom.meshname in names:
            if geom.conaffinity:
                stripped.add(geom.parent.name)
            spec.delete(geom)
    for site in spec.sites:
        site.material = ""
    for asset in (*absent, *spec.materials, *spec.textures):
        spec.delete(asset)
    return stripped


def _weigh_as_urdf_means(spec: Any) -> None:
    """A link without <inertial> is massless. Published inertias are not always physical."""
    spec.compiler.inertiafromgeom = mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_FALSE
    spec.compiler.fusestatic, spec.compiler.balanceinertia = False, True
    spec.compiler.boundmass, spec.compiler.boundinertia = 1e-6, 1e-9
    for body in spec.bodies:
        xx, yy, zz, xy, xz, yz = np.nan_to_num(body.fullinertia)
        if body.mass and np.linalg.eigvalsh([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]]).min() <= 0:
            body.fullinertia = (*np.maximum((xx, yy, zz), 1e-9), 0, 0, 0)
    # URDF's collision shapes overlap freely between links, so they touch only the ground.
    for geom in spec.geoms:
        geom.contype = 0
