import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from support import WALKERS, idle, speed, walking

from surefoot import Controller, JointCommand
from surefoot.loop.modes import Mode
from surefoot.simulation.terrain import named_terrain
from surefoot_core.rotations import from_rpy
from surefoot_core.sample import Vitals


def spoil(run, pilot, flaw, ticks=10**9):
    """Make a controller's next proposals go wrong."""
    propose, left = pilot.controller.propose, [ticks]

    def flawed(*inputs):
        command = propose(*inputs)
        left[0] -= 1
        if left[0] < 0:
            return command
        if flaw == "raises":
            raise KeyError("a user's term")
        run.cpu_time += 0.03 * (flaw == "overran")
        error = np.eye(len(command.position))[1] * {"jumped": 3.6, "asked": 30.0, "overran": 0.0, "pushes": 1.7}[flaw]
        return JointCommand(command.position + error, command.kp, command.kd)

    pilot.controller.propose = flawed


def torque(run, command, state):
    asked = command.kp * (command.position - state.joint_position) - command.kd * state.joint_velocity
    return np.abs(asked * (command.kp > 0) / run.sim.robot.per_joint("torque")).max()


@pytest.mark.parametrize(
    ("robot", "policy", "terrain"),
    [("h1_2", "h1_2_walk", "flat"), ("anymal_c", "anymal_ppal", "course"), ("anymal_c", "anymal_moral_plus", "rough")],
)
def test_every_guard_is_quiet_in_healthy_use(robot, policy, terrain):
    run = walking(robot, policy, terrain=named_terrain(terrain), seconds=22)
    assert (run.loop.mode, run.loop.fault, run.loop.alarms) == (Mode.RUN, None, {})
    assert run.sim.state().position[0] > 8


def test_unitrees_policy_runs_unchanged_though_it_aims_past_its_joints_ranges(imported):
    run, past = walking("h1_2", imported("unitree"), imported("unitree")), 0
    for _ in range(500):
        sent = run.tick(run.sample())
        assert_array_equal(sent.position, run.loop.crew.policy.targets)
        past += abs(sent.position[[5, 11]]).max() > 0.262
    assert past > 50


@pytest.mark.parametrize("robot", WALKERS)
@pytest.mark.parametrize(("flaw", "cause"), [("jumped", "jumped by"), ("overran", "overran"), ("raises", "KeyError")])
def test_a_failed_policys_output_is_never_sent_and_the_reserve_walks_on(robot, flaw, cause):
    run = walking(robot)
    last = run.loop.sent
    spoil(run, run.loop.crew.policy, flaw)
    assert abs(run.tick(run.sample()).position - last.position).max() < 0.3
    assert run.loop.mode is Mode.RESERVE and cause in run.loop.fault.cause
    run.run(1)
    assert run.loop.velocity == (0.5, 0.0, 0.0) and speed(run) > 0.3 and not run.sim.fallen


def test_a_policy_that_failed_must_warm_up_before_it_runs_again():
    run = walking()
    spoil(run, run.loop.crew.policy, "jumped", ticks=1)
    run.run(0.2)
    assert "had failed" in run.requests.set_mode("run", "a test").reason
    assert "warming up" in run.requests.set_mode("run", "a test").reason
    run.run(0.5)
    assert run.requests.set_mode("run", "a test").accepted and run.loop.fault is None


def test_a_wild_first_output_is_refused_though_it_has_nothing_to_jump_from():
    run = idle()
    spoil(run, run.loop.crew.policy, "asked")
    run.loop.enter(Mode.RUN)
    run.run(0.02)
    assert run.loop.mode is Mode.RESERVE and "Nm of left_hip_pitch_joint" in run.loop.fault.cause


def test_torque_is_cut_back_to_its_limit():
    run = idle()
    spoil(run, run.loop.crew.policy, "pushes")
    run.loop.enter(Mode.RUN)
    sample = run.sample()
    assert torque(run, run.tick(sample), sample.state) == pytest.approx(1.5) and run.loop.fault is None


@pytest.mark.parametrize(("failures", "mode"), [(1, Mode.RESERVE), (2, Mode.DAMP)])
def test_the_reserve_is_reset_once_and_the_first_fault_is_kept(failures, mode):
    run = walking()
    spoil(run, run.loop.crew.policy, "jumped")
    spoil(run, run.loop.crew.reserve, "raises", ticks=failures)
    when = run.sim.time
    run.run(0.1)
    assert run.loop.mode is mode and "jumped" in run.loop.fault.cause and run.loop.fault.time == when


def test_an_unhealthy_map_hands_over_to_the_blind_reserve_and_says_why():
    run = walking("anymal_c", "anymal_ppal")
    run.loop.terrain, run.loop.map_problem = None, "the map is stale"
    run.run(1)
    assert (run.loop.mode, run.loop.fault.cause) == (Mode.RESERVE, "the map is stale") and 0.3 < speed(run) < 0.56
    assert "needs a map, and the map is stale" in run.requests.set_mode("run", "a test").reason
    run.loop.terrain = run.sim.terrain
    run.run(0.5)
    assert run.requests.set_mode("run", "a test").accepted


def test_a_corrupt_sample_is_dropped_and_enters_no_history():
    run = walking()
    ticks = [pilot.ticks for pilot in run.loop.crew.pilots]
    assert [run.tick("a wrong CRC") for _ in range(4)] == [None] * 4
    assert [pilot.ticks for pilot in run.loop.crew.pilots] == ticks
    run.run(2)
    assert run.loop.fault is None and not run.sim.fallen


@pytest.mark.parametrize("problem", ["absent", "corrupt", "frozen", "frozen behind a running clock"])
def test_state_that_cannot_be_trusted_for_100_ms_latches_damping(problem):
    run = walking()
    run.tick(frozen := run.sample())
    for _ in range(5):
        assert run.loop.mode is Mode.RUN
        frozen.clock += "running" in problem
        command = run.tick({"absent": None, "corrupt": "a wrong CRC"}.get(problem, frozen))
    assert not command.kp.any() and problem.split()[0] in run.loop.fault.cause
    run.run(0.1)
    assert run.loop.mode is Mode.DAMP


@pytest.mark.parametrize("clock", [lambda t: 0, lambda t: t - 10**9, lambda t: t + 10**12])
def test_the_robots_clock_may_jump_or_be_missing_and_the_machine_may_stall(clock):
    run = walking()
    run.sim.time += 5.0
    for _ in range(20):
        sample = run.sample()
        sample.clock = clock(sample.clock)
        assert run.tick(sample).kp.any()
    assert run.loop.fault is None


def test_a_fall_latches_damping_and_forbids_standing():
    run = walking()
    run.sim.world.base_twist[0, 1] = 4.0
    run.run(2)
    assert run.loop.mode is Mode.DAMP and run.sim.fallen
    assert "fallen" in run.requests.set_mode("stand", "a test").reason


def test_a_motor_error_latches_damping():
    run = walking()
    run.tick(run.sample(), Vitals(motor_error="knee reports error 0x1"))
    assert run.loop.limp and "knee reports error 0x1" in run.loop.fault.cause


@pytest.mark.parametrize("robot", WALKERS)
def test_a_hot_motor_is_a_warning_and_then_rest(robot):
    run = walking(robot)
    run.tick(run.sample(), Vitals(heat=0.9, hottest="knee"))
    assert run.loop.mode is Mode.RUN and run.loop.alarms == {"heat": "knee is getting hot"}
    run.tick(run.sample(), Vitals(heat=0.96, hottest="knee"))
    assert run.loop.mode is Mode.REST and "let it cool" in run.requests.set_mode("run", "a test").reason


EVENTS = [
    *(mode.value for mode in Mode),
    "stand",
    "run",
    "absent",
    "tilted",
    "shaken",
    "hot",
    "no map",
    "swap",
    "rollback",
    "close",
]
FLAWS = ["jumped", "asked", "overran", "raises", "pushes"]


@given(st.booleans(), st.lists(st.tuples(st.sampled_from(EVENTS + FLAWS), st.integers(1, 40)), max_size=12))
def test_no_sequence_of_requests_and_faults_sends_a_bad_command(started, events):
    run, rng = (walking if started else idle)("anymal_c", "anymal_ppal"), np.random.default_rng(0)
    loop, requests = run.loop, run.requests
    for event, ticks in events:
        was_damped = loop.mode is Mode.DAMP
        if event in FLAWS:
            spoil(run, loop.crew.active, event, ticks // 10 + 1)
        loop.terrain = None if event == "no map" else run.sim.terrain
        actions = {
            "swap": lambda: requests.swap(Controller.load("anymal_ppal")),
            "rollback": requests.rollback,
            "close": loop.close,
        }
        actions.get(event, lambda event=event: requests.set_mode(event, "a test"))()
        for _ in range(ticks):
            sample, mode = run.sample(), loop.mode
            if event == "tilted":
                sample.state.orientation = from_rpy(1.3, 0, 0)
            sample.state.joint_velocity += rng.normal(0, 30, 12) * (event == "shaken")
            command = run.tick(None if event == "absent" else sample, Vitals(heat=event == "hot"))
            requests.swap_outcome()
            assert command is None or mode is not Mode.IDLE
            if command:
                assert np.isfinite([command.position, command.kp, command.kd]).all()
                assert torque(run, command, sample.state) <= 1.5 + 1e-9
                assert not (was_damped and event != "stand" and command.kp.any())
