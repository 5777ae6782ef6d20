"""A batch of different robots that learn to walk."""

import numpy as np

from elevation_bridge.scan import Ground, Scanner
from policy_training.bodies import in_policy_order, leg_joints
from policy_training.herd import Herd
from policy_training.recipe import WalkingRecipe
from policy_training.task import Outcome, Task, squares
from policy_training.walking import interface
from policy_training.walking.commands import Commands
from policy_training.walking.curriculum import Curriculum
from policy_training.walking.rewards import Build, Moment, reward_terms
from surefoot.policy.step import Step
from surefoot_core.arrays import Array
from surefoot_core.robot import Robot
from surefoot_core.rotations import gravity_in, heading
from surefoot_core.state import RobotState

_LOOK_AHEAD = 0.2
"""Of the standing height: how far ahead of a foot the ground counts as under it."""
_PUSH_EVERY = 6.0


class NoisyGround:
    """The actor's map: each episode has an amplitude of noise, and a small shift."""

    def __init__(self, ground: Ground, robots: int, amplitude: tuple[float, float], rng: np.random.Generator) -> None:
        self._ground, self._range, self._rng = ground, amplitude, rng
        self._amplitude, self._shift = np.zeros((robots, 1), np.float32), np.zeros((robots, 1), np.float32)

    def restart(self, robots: Array) -> None:
        """Draw these robots' noise afresh."""
        self._amplitude[robots, 0] = self._rng.uniform(*self._range, len(robots))
        self._shift[robots, 0] = self._rng.normal(0, 0.015, len(robots))

    def heights_at(self, xy: Array) -> Array:
        """[m] (robots, n, 2) -> (robots, n)."""
        noise = 2 * self._rng.random(xy.shape[:-1], np.float32) - 1
        noisy: Array = self._ground.heights_at(xy) + self._amplitude * noise + self._shift
        return noisy


class WalkingTask(Task):
    """Joints are in the policy's order: the legs first."""

    recipe: WalkingRecipe
    actor_ground: NoisyGround

    def __init__(self, recipe: WalkingRecipe, references: list[Robot], seed: int, threads: int) -> None:
        super().__init__(recipe, seed)
        self._task, rng, count = recipe.task, self._rng, self.robots
        references = list(map(in_policy_order, references))
        herd = self.herd = Herd(recipe, references, rng, threads)
        robot = references[0]
        joints, feet = len(leg_joints(robot)), len(robot.feet)
        # Held joints take any pose nearby, as another policy's stance would put them.
        self._held = np.zeros_like(herd.stance)
        self._held[:, joints:] = rng.uniform(-0.15, 0.15, self._held[:, joints:].shape)
        self.curriculum = Curriculum(recipe.ground, herd.height, rng)
        self._build = Build(
            herd.height,
            herd.weight,
            herd.stance[:, :joints],
            herd.per_joint("range")[:, :joints, 0],
            herd.per_joint("range")[:, :joints, 1],
            herd.per_joint("speed")[:, :joints],
            np.array([link.axis != "y" for link in robot.links[:joints]], float),
            self.curriculum.flat,
            np.array([0.0, 0.5, 0.5, 0.0])[:feet],
        )
        traits = [body.traits() for body in herd.bodies]
        self._traits = np.array([np.concatenate(list(each.values())) for each in traits])
        self.estimates = {"linear_velocity": 3} | {name: value.size for name, value in traits[0].items()}
        self.manifest = interface.walking_manifest(recipe, robot)
        self.policy_step = Step(self.manifest, herd.stance)
        self.commands = Commands(self._task, self.curriculum.flat, rng)
        self.actor_ground = NoisyGround(self.curriculum, count, self._task.scan_noise, rng)
        self._scanner = Scanner(self._task.scan, (count,))
        scan = [] if recipe.method == "moral" else [interface.scan_mirror(recipe)]
        self.mirrors = {
            "history": interface.history_mirror(self.policy_step.observations["history"], robot),
            "scan": interface.scan_mirror(recipe),
            "action": interface.joint_mirror(robot),
            "truth": interface.joined(*(interface.ESTIMATE_MIRRORS[name] for name in self.estimates)),
            "privileged": interface.joined(
                interface.unmoved(1, 1, 1, 1, 1, 1), interface.by_leg(feet, 1), interface.by_leg(feet, 1), *scan
            ),
        }
        self._older, self._height = np.zeros((count, joints)), herd.height.copy()
        self._clearance, self._load = np.zeros((2, count, feet))
        self._age, self._asked = np.zeros((2, count))
        self.restart_at(self.levels)

    @property
    def levels(self) -> Array:
        """Of each robot's terrain."""
        return self.curriculum.level

    def restart_at(self, levels: Array, staggered: bool = True) -> None:
        """`staggered` episodes do not all end together."""
        self.curriculum.level = np.minimum(np.resize(levels, self.robots), self.curriculum.top)
        self._reset(np.arange(self.robots))
        self._age = self._rng.uniform(0, self._task.episode, self.robots) * staggered
        if not staggered:
            self.policy_step.reset()

    def observe(self, ground: Ground | None = None) -> tuple[dict[str, Array], RobotState]:
        """`ground` stands in for the actor's map."""
        true = self.herd.world.state()
        sensed = self.herd.sensed(true)
        self.policy_step.observe(sensed, self.commands.velocity, ground or self.actor_ground)
        assert true.position is not None and true.linear_velocity is not None
        privileged = [
            self.herd.hidden,
            self._height[:, None],
            self.curriculum.flat[:, None],
            self._clearance,
            self._load,
        ]
        if self.recipe.method != "moral":
            privileged.append(self._scanner.read(self.curriculum, true.position, true.orientation).clip(-1, 1))
        else:
            # The blind critic learns nothing of the ground, not even through these.
            privileged[1:4] = [np.zeros_like(value) for value in privileged[1:4]]
        extras = {"truth": [true.linear_velocity, self._traits], "privileged": privileged}
        return self.policy_step.groups | {n: np.concatenate(v, 1, dtype=np.float32) for n, v in extras.items()}, sensed

    def step(self, output: Array) -> Outcome:
        """Walk, then redraw commands and push."""
        task, step, world = self._task, self.policy_step, self.herd.world
        action = step.actions.clipped(output)
        self.herd.drive(step.actions.targets(action) + self._held)
        actions, self._older = (action, step.inputs.last_action, self._older), step.inputs.last_action
        clock_runs = squares(step.groups["history"][:, -2:]) > 0
        step.advance(action)
        now = self._measure(actions, clock_runs)
        upright = -gravity_in(now.state.orientation)[:, 2]
        fell = (upright < 0.5) | (now.height < (0.65 if self._load.shape[1] < 3 else 0.4) * self._build.height)
        fell |= self.herd.thrown
        self._age += task.period
        self._asked += np.hypot(*now.command[:, :2].T) * task.period
        progress = world.base_pose[:, 0] - self.curriculum.goal
        ended = fell | (self._age > task.episode) | (progress > 1.2)
        miss = squares((now.velocity - now.command)[self.curriculum.flat, :2])
        figures = {f"level/{kind}": level for kind, level in self.curriculum.mean_levels().items()}
        figures["flat_error"] = np.sqrt(miss).sum() / max(miss.size, 1)
        outcome = self._outcome(reward_terms(now, self._build, task), ended, fell, **figures)
        self.commands.update(heading(now.state.orientation), task.period)
        pushed = np.flatnonzero(self._rng.random(self.robots) < task.period / _PUSH_EVERY)
        world.base_twist[pushed, :2] += self._rng.uniform(-task.push, task.push, (len(pushed), 2))
        jumped = pushed[self._rng.random(len(pushed)) < task.clock_jumps]
        step.inputs.time[jumped] += self._rng.uniform(0, task.gait_period, len(jumped))
        step.inputs.still_for[jumped] = 0.0
        if (robots := np.flatnonzero(ended)).size:
            stuck = world.base_pose[:, 0] < 0.4 * self._asked
            self.curriculum.judge(robots, (progress > 0)[robots] & ~fell[robots], (fell | stuck)[robots])
            self._reset(robots)
        return outcome

    def _measure(self, actions: tuple[Array, Array, Array], moving: Array) -> Moment:
        herd, command = self.herd, self.commands.velocity
        state, feet = herd.world.state(), herd.feet
        assert state.position is not None and state.linear_velocity is not None
        facing, place = heading(state.orientation), feet[..., 0] + 1j * feet[..., 1]
        way = facing * (command[:, 0] + 1j * command[:, 1])
        ahead = way / np.maximum(abs(way), 0.3) * _LOOK_AHEAD * self._build.height
        points = np.concatenate([place, place + ahead[:, None]], 1)
        under, before = np.split(self.curriculum.heights_at(np.stack([points.real, points.imag], -1)), 2, 1)
        self._clearance, self._load = feet[..., 2] - np.maximum(under, before), herd.foot_load
        self._height = state.position[:, 2] - under.mean(1)
        return Moment(
            state=state,
            velocity=state.linear_velocity,
            height=self._height,
            command=command,
            moving=moving,
            time=self.policy_step.inputs.time,
            torque=herd.world.torque[:, : actions[0].shape[1]],
            actions=actions,
            foot_place=(place - (state.position[:, 0] + 1j * state.position[:, 1])[:, None]) / facing[:, None],
            foot_clearance=self._clearance,
            foot_velocity=herd.foot_velocity,
            foot_force=herd.foot_force,
            foot_load=self._load,
            foot_tilt=herd.foot_tilt,
            collisions=herd.collisions,
        )

    def _reset(self, robots: Array) -> None:
        rng, count, joints, herd = self._rng, len(robots), self._older.shape[1], self.herd
        for robot, course in zip(robots, self.curriculum.draw(robots), strict=True):
            herd.world.set_terrain(robot, course)
        self.commands.restart(robots)
        self.actor_ground.restart(robots)
        self.policy_step.reset(robots)
        # The gait's clock runs on through stops and hand-overs, so any phase may come first.
        self.policy_step.inputs.time[robots] += rng.uniform(0, self._task.gait_period, count)
        pose = herd.targets[robots] = herd.stance[robots] + self._held[robots]
        pose[:, :joints] += rng.uniform(-0.1, 0.1, (count, joints))
        position = rng.uniform((-0.2, -0.5, 0.0), (0.1, 0.5, 0.03), (count, 3))
        position[:, 2] += herd.height[robots]
        herd.world.place(robots, position, self.commands.facing[robots] + rng.uniform(-0.2, 0.2, count), pose)
        herd.feet, self._height[robots] = herd.soles(), herd.height[robots]
        for values in (self._older, self._age, self._asked, self._clearance):
            values[robots] = 0.0
