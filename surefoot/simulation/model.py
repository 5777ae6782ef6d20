"""One builder for every MuJoCo model: a description's links, or a user's file, with ground and motors."""

from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from surefoot.simulation.model_file import open_model_file
from surefoot.simulation.shapes import add_shape
from surefoot.simulation.terrain import MAX_BOXES, ROUGH_CELLS, ROUGH_FIELD, ROUGH_HEIGHT, ROUGH_SIZE
from surefoot_core.errors import SurefootError
from surefoot_core.robot import Robot
from surefoot_core.robot.description import Mass
from surefoot_core.rotations import from_rpy

MAX_PAYLOAD = 20.0
"""[kg] per hand."""


def build_model(robot: Robot, timestep: float, payload: Sequence[float] = (), training: bool = False) -> Any:
    """`payload` is [kg] per hand. For `training`, only legs touch the ground, and they sense it."""
    spec = open_model_file(robot.model_file) if robot.model_file else _from_links(robot, training)
    spec.option.timestep = timestep
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    # Terrain is placed after compiling, which the compiled bounding volumes would not know.
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_MIDPHASE
    _add_ground(spec)
    _add_payload(spec, robot, payload)
    for link in robot.links:
        motor = spec.add_actuator(target=link.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        motor.set_to_position(kp=1.0, kv=1.0)
        motor.forcerange, motor.forcelimited = (-link.torque, link.torque), True
    if training:
        spec.option.iterations, spec.option.ls_iterations, spec.option.tolerance = 5, 8, 1e-4
        spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_ISLAND
    elif robot.balances:
        base = spec.joint("floating_base").parent
        spec.worldbody.add_body(name="gantry", mocap=True)
        weld = spec.add_equality(type=mujoco.mjtEq.mjEQ_WELD, objtype=mujoco.mjtObj.mjOBJ_BODY, active=False)
        weld.name, weld.name1, weld.name2 = "gantry", "gantry", base.name
        weld.data[:] = (0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1)
    try:
        return spec.compile()
    except ValueError as error:
        raise SurefootError(f"MuJoCo refuses the model of {robot.name}: {str(error).splitlines()[0]}") from error


def _add_body(parent: Any, name: str, mass: Mass, training: bool, **placement: Any) -> Any:
    body = parent.add_body(name=name, mass=mass.mass, ipos=mass.com, inertia=mass.inertia, **placement)
    body.explicitinertial = True
    for number, shape in enumerate(mass.shapes):
        if not training or shape.part != "body":
            add_shape(body, shape, f"{shape.part}/{name}/{number}")
    return body


def _from_links(robot: Robot, training: bool) -> Any:
    spec = mujoco.MjSpec()
    spec.compiler.degree, spec.compiler.balanceinertia = False, True
    bodies = {-1: _add_body(spec.worldbody, robot.base.name, robot.base, training)}
    bodies[-1].add_freejoint(name="floating_base")
    for i, link in enumerate(robot.links):
        turn = from_rpy(link.roll, link.pitch, 0.0)
        bodies[i] = _add_body(bodies[link.parent], link.name, link, training, pos=link.origin, quat=turn)
        axis = np.eye(3)["xyz".index(link.axis)]
        bodies[i].add_joint(name=link.name, axis=axis, range=link.range, armature=robot.drive.armature)
    if training:
        for geom in spec.geoms:
            sensor = spec.add_sensor(name=geom.name, type=mujoco.mjtSensor.mjSENS_CONTACT)
            sensor.objtype, sensor.objname = mujoco.mjtObj.mjOBJ_GEOM, geom.name
            sensor.intprm[:3] = (1 << mujoco.mjtConDataField.mjCONDATA_FORCE.value, 3, 1)  # One net force.
    return spec


def _add_ground(spec: Any) -> None:
    points, size = ROUGH_CELLS + 1, (ROUGH_SIZE / 2, ROUGH_SIZE / 2, ROUGH_HEIGHT, 0.1)
    spec.add_hfield(name="rough", nrow=points, ncol=points, size=size, userdata=ROUGH_FIELD.ravel())
    kinds = mujoco.mjtGeom
    ground = {"contype": 1, "conaffinity": 0}
    spec.worldbody.add_geom(name="floor", type=kinds.mjGEOM_PLANE, size=(0, 0, 1), **ground)
    # Off the origin and turned, or MuJoCo would compile their poses away.
    parked = ground | {"pos": (1, 1, -9), "quat": (0, 0, 0, 1)}
    spec.worldbody.add_geom(name="rough", type=kinds.mjGEOM_HFIELD, hfieldname="rough", **parked)
    for number in range(MAX_BOXES):
        spec.worldbody.add_geom(name=f"box{number}", type=kinds.mjGEOM_BOX, size=(1, 1, 1), **parked)


def check_payload(robot: Robot, payload: Sequence[float]) -> None:
    """Refuse a payload that this robot cannot hold."""
    if any(payload) and len(payload) != len(robot.hands):
        raise SurefootError(f"{robot.name} has {len(robot.hands)} hands, but {len(payload)} payloads were given")
    if not all(0 <= mass <= MAX_PAYLOAD for mass in payload):
        raise SurefootError(f"a payload must be between 0 and {MAX_PAYLOAD:g} kg")


def _add_payload(spec: Any, robot: Robot, payload: Sequence[float]) -> None:
    check_payload(robot, payload)
    for hand, mass in zip(robot.hands, payload, strict=False):
        link, mass = robot.links[hand], max(mass, 1e-6)
        load = spec.joint(link.name).parent.add_body(
            name=f"payload/{hand}", pos=link.hand, mass=mass, inertia=[1e-3 * mass] * 3
        )
        load.ipos, load.explicitinertial = (0, 0, 0), True


def standing_height(model: Any, robot: Robot, joint_position: Any) -> float:
    """[m] of a level base whose lowest shape touches the floor."""
    data, lifted = mujoco.MjData(model), 5.0
    root = model.joint("floating_base").qposadr[0]
    data.qpos[root : root + 7] = (0, 0, lifted, 1, 0, 0, 0)
    data.qpos[[model.joint(name).qposadr[0] for name in robot.joint_names]] = joint_position
    mujoco.mj_kinematics(model, data)
    shapes = np.flatnonzero((model.geom_bodyid > 0) & (model.geom_conaffinity > 0))
    floor = model.geom("floor").id
    return lifted - float(min(mujoco.mj_geomDistance(model, data, floor, g, 2 * lifted, None) for g in shapes))
