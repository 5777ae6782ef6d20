import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import WALKERS, idle, speed, walking

from surefoot import Controller, JointCommand, SurefootError
from surefoot.loop.admission import load_crew
from surefoot.loop.modes import Mode
from surefoot.loop.steering import STILL, Steering
from surefoot.policy.file import PolicyFile, find_policy
from surefoot.robots import load_robot
from surefoot_core.sample import Gamepad, Vitals


def ask(run, mode):
    return run.requests.set_mode(mode, "a test")


def press(run, button, sticks=STILL):
    for held in ((), (button,), ()):
        run.requests.gamepad("remote", Gamepad(frozenset(held), sticks))


def test_nothing_is_sent_from_idle_and_only_stand_leaves_it():
    run = idle()
    assert [run.tick(sample) for sample in (run.sample(), "a wrong CRC", *[None] * 20)] == [None] * 22
    assert "state has been absent" in ask(run, "stand").reason
    run.run(0.1)
    assert not any(ask(run, mode).accepted for mode in ("run", "reserve", "rest"))
    assert "choose from: idle, stand" in ask(run, "dance").reason
    assert run.loop.mode is Mode.IDLE and run.loop.fault is None


def test_the_ramp_starts_at_the_measured_pose_and_must_end_before_the_run():
    run = idle("anymal_c")
    run.requests.stop("a test")
    run.run(3)
    lying = run.sim.state()
    assert lying.position[2] < 0.35 and ask(run, "stand").accepted and run.loop.fault is None
    assert_allclose(run.tick(run.sample()).position, lying.joint_position, atol=0.02)
    assert "still rising" in ask(run, "run").reason
    run.run(3)
    assert run.sim.state().position[2] > 0.44 and ask(run, "run").accepted


def test_the_ramp_aborts_on_a_stuck_joint():
    run = idle()
    stuck = run.sample().state.joint_position[3] + 1.5
    for tick in range(150):
        sample = run.sample()
        sample.state.joint_position[3] = stuck
        run.tick(sample)
        assert tick or ask(run, "stand").accepted
    assert run.loop.mode is Mode.DAMP and "left_knee_joint is stuck" in run.loop.fault.cause


def test_a_biped_that_rests_in_its_gantry_is_still_held():
    run = idle()
    assert ask(run, "stand").accepted and ask(run, "rest").accepted
    run.run(2)
    assert run.loop.mode is Mode.REST and run.loop.sent.kp.all()


def test_a_balancing_robot_is_never_merely_held():
    run = walking("h1_2")
    assert "would fall" in ask(run, "stand").reason and "stop first" in ask(run, "idle").reason
    assert ask(run, "rest").accepted
    run.run(2)
    assert speed(run) < 0.05 and not run.sim.fallen and "rest" in run.loop.alarms
    assert not ask(run, "stand").accepted and ask(run, "run").accepted


@pytest.mark.parametrize(("mode", "low", "high"), [("stand", 0.48, 0.6), ("rest", 0.0, 0.25)])
def test_a_quadruped_halts_before_it_stands_or_lies_down(mode, low, high):
    run = walking("anymal_c")
    assert ask(run, mode).accepted
    run.run(0.8)
    assert run.loop.walking and run.loop.velocity == STILL
    run.run(4)
    assert low < run.sim.state().position[2] < high and run.loop.fault is None and not run.loop.walking


@pytest.mark.parametrize("robot", WALKERS)
def test_the_reserve_and_the_policy_change_places_on_request(robot):
    run = walking(robot)
    for mode in ("reserve", "run"):
        assert ask(run, mode).accepted and speed(run, 1.44) > 0.4
    assert run.loop.fault is None


@pytest.mark.parametrize("mode", ["idle", "stand", "run", "reserve", "rest"])
def test_a_stop_damps_in_any_mode_and_is_latched(mode):
    run = idle("anymal_c") if mode in ("idle", "stand") else walking("anymal_c")
    assert ask(run, mode).accepted
    press(run, "select")
    commands = [run.tick(sample) for sample in (None, run.sample(), run.sample())]
    assert all(not command.kp.any() and command.kd.all() for command in commands)
    assert not ask(run, "run").accepted and "Select" in run.loop.fault.cause


def test_leaving_damp_starts_from_fresh_histories():
    run = walking("anymal_c")
    run.requests.stop("a test")
    assert ask(run, "stand").accepted
    run.run(2)
    assert ask(run, "run").accepted
    sample = run.sample()
    run.tick(sample)
    assert_allclose(
        run.loop.crew.policy.targets,
        Controller.load(WALKERS["anymal_c"]).step(sample.state, run.loop.velocity).position,
    )


def test_another_controller_blocks_arming_and_is_an_alarm_later():
    run = idle()
    run.loop.other_controller = "another program is commanding"
    assert "another program" in ask(run, "stand").reason
    assert not run.requests.stop("a test").accepted and run.tick(run.sample()) is None
    run = walking()
    run.loop.other_controller = "another program is commanding"
    run.run(0.1)
    assert run.loop.mode is Mode.RUN and "another program" in run.loop.alarms["other_controller"]
    assert run.requests.stop("a test").accepted


def test_the_remote_works_as_its_users_know_it():
    run = idle()
    run.requests.gamepad("remote", Gamepad(frozenset({"start"}), STILL))
    assert run.loop.mode is Mode.IDLE, "a button that was down from the start was not pressed for us"
    press(run, "start")
    run.run(0.7)
    press(run, "A", sticks=(1.0, -1.0, 0.05))
    run.run(0.02)
    limits = run.loop.crew.policy.controller.manifest.command_limits
    assert (run.loop.mode, run.loop.velocity) == (Mode.RUN, (limits.vx[1], limits.vy[0], 0.0))
    run.requests.gamepad("remote", Gamepad(frozenset({"select", "start"}), STILL))
    assert run.loop.mode is Mode.DAMP


def test_velocity_has_one_source_at_a_time_and_each_times_out():
    steering, limits = Steering(timeout=0.5), Controller.load("h1_2_walk").manifest.command_limits
    steering.offer("cmd_vel", (0.1, 0, 0), now=0.2)
    steering.offer("console", (0.2, 0, 0), now=0.1)
    steering.offer_sticks("joy", (0.05, 0, 0), limits, now=0.0)
    assert steering.velocity(0.3)[0] == 0.2
    steering.offer_sticks("joy", (1.0, 0, 0), limits, now=0.0)
    assert [steering.velocity(now)[0] for now in (0.3, 0.55, 0.65, 0.75)] == [limits.vx[1], 0.2, 0.1, 0.0]
    steering.offer("cmd_vel", (np.nan, 0.3, 0), now=1.0)
    assert steering.velocity(1.0) == STILL


@pytest.mark.parametrize(("robot", "lowest"), [("anymal_c", 0.25), ("h1_2", 1.1)])
def test_closing_stops_walking_lowers_what_it_can_and_ends_with_damping(robot, lowest):
    run, sent = walking(robot), []
    run.loop.close()
    while run.loop.mode is not Mode.DAMP:
        assert not ask(run, "run").accepted or robot == "h1_2"
        run.tick(run.sample())
    state = run.sim.state()
    assert state.position[2] < lowest and np.linalg.norm(state.linear_velocity) < 0.2
    while not run.loop.finished:
        sent.append(run.tick(run.sample()))
    assert len(sent) > 5 and not any(command.kp.any() for command in sent) and run.loop.fault is None


@pytest.mark.parametrize("robot", WALKERS)
def test_a_standby_that_followed_keeps_the_robot_up_and_standing(robot):
    run, standby = walking(robot), idle(robot).loop
    for _ in range(40):
        sent = run.tick(run.sample())
        standby.shadow(run.loop.now, run.loop.state, sent, run.loop.velocity, True)
    run.sim.advance(0.06)
    standby.steering.cruise = (0.6, 0, 0)
    standby.inherit(run.sim.time, Mode.RUN, True, None, "the node died")
    run.loop = standby
    assert standby.crew.reserve.warm
    run.run(2)
    assert (standby.mode, standby.fault.cause) == (Mode.RESERVE, "the node died") and speed(run) < 0.05
    assert not run.sim.fallen


@pytest.mark.parametrize(
    ("mode", "stiff"), [(Mode.IDLE, None), (Mode.STAND, True), (Mode.REST, True), (Mode.DAMP, False)]
)
def test_a_standby_goes_on_in_any_other_mode(mode, stiff):
    run = idle()
    run.loop.inherit(run.sim.time, mode, False, None, "the node died")
    command = run.tick(run.sample(), Vitals())
    assert run.loop.mode is mode and (command.kp.any() if isinstance(command, JointCommand) else None) == stiff


def test_which_policies_may_drive(tmp_path):
    anymal, policy = load_robot("anymal_c"), PolicyFile.read(find_policy("anymal_moral_plus"))
    assert load_crew(anymal, "anymal_ppal", None, hardware=False, unrehearsed=False)[1].name == "anymal_moral_plus"
    first, second = load_crew(anymal, "anymal_moral_plus", None, hardware=True, unrehearsed=False)
    assert first is not second and first.digest == second.digest
    with pytest.raises(SurefootError, match="--reserve"):
        load_crew(anymal, "anymal_ppal", None, hardware=True, unrehearsed=False)
    with pytest.raises(SurefootError, match="must be blind"):
        load_crew(anymal, "anymal_moral_plus", "anymal_ppal", hardware=False, unrehearsed=False)
    rehearsal = policy.manifest.rehearsal
    for changed, cause in [
        (None, "has not been rehearsed"),
        (rehearsal.model_copy(update={"passed": False}), "failed its rehearsal"),
        (rehearsal.model_copy(update={"robots": ("anymal_b",)}), "not on anymal_c"),
    ]:
        PolicyFile(policy.manifest.model_copy(update={"rehearsal": changed}), policy.networks, policy.trace).write(
            tmp_path / "p.policy"
        )
        with pytest.raises(SurefootError, match=f"{cause}.*--unrehearsed"):
            load_crew(anymal, tmp_path / "p.policy", None, hardware=True, unrehearsed=False)
        assert load_crew(anymal, tmp_path / "p.policy", None, hardware=True, unrehearsed=True)
