import math
from dataclasses import replace

import numpy as np
import pytest
from support import idle, random_state, speed, walking

from surefoot import Controller, SurefootError
from surefoot.loop.modes import Mode
from surefoot.policy.file import PolicyFile, find_policy
from surefoot.robots import load_robot
from surefoot.simulation.rehearsal import rehearsed
from surefoot.simulation.terrain import Terrain
from surefoot.simulation.virtual_run import VirtualRun


def outcome(run, poll, seconds=12):
    for _ in range(50 * seconds):
        run.run(0.02)
        if answer := poll():
            return answer
    return None


def performing():
    run = walking()
    assert run.requests.swap(Controller.load("h1_2_pao")).accepted
    assert outcome(run, run.requests.swap_outcome).accepted
    return run


def standing_with(payload):
    run = VirtualRun(load_robot("h1_2"), *map(Controller.load, ("h1_2_pao", "h1_2_walk")), Terrain(), payload)
    run.loop.enter(Mode.RUN)
    return run


def test_a_motion_starts_when_newly_named_and_plays_once_to_its_end():
    controller = Controller.load("h1_2_pao")
    state, ticks = random_state(controller, np.random.default_rng(0)), round(controller.motions["squat"] / 0.02)

    def play(names):
        return [controller.step(state, motion=name) and controller.motion for name in names]

    assert play(["squat"] * (ticks + 5)) == ["squat"] * (ticks - 1) + [None] * 6
    assert play([None, "squat", None] + ["kung_fu"] * ticks)[-4:] == ["squat", None, "kung_fu", "kung_fu"]
    controller.reset()
    assert controller.motion is None
    with pytest.raises(SurefootError, match="pistol_squat"):
        controller.step(state, motion="waltz")


def test_the_walker_stands_still_at_zero_command_and_steps_on_when_it_takes_over():
    run = walking()
    run.loop.steering.cruise = (0.0, 0.0, 0.0)
    run.run(3)
    assert speed(run, 2) < 0.01 and abs(run.sim.state().joint_velocity).max() < 0.2
    run = performing()
    run.run(2)
    assert run.loop.crew.reserve.controller.observations["history"][-2:].any()


def test_a_walking_robot_stops_performs_and_walks_on():
    run = performing()
    assert run.requests.play_motion("squat").accepted
    run.run(2.8)
    assert run.sim.height - run.sim.state().position[2] > 0.3
    for answer in (run.requests.play_motion("squat"), run.requests.rollback(), run.requests.set_mode("reserve", "")):
        assert not answer.accepted and "squat is under way" in answer.reason
    assert outcome(run, lambda: run.requests.motion_outcome("squat")).reason == "squat is done"
    assert run.requests.rollback().accepted and not run.requests.play_motion("squat").accepted
    assert outcome(run, run.requests.swap_outcome).accepted
    run.run(2)
    assert speed(run) > 0.4 and run.loop.fault is None


def test_motions_are_refused_without_such_a_policy_or_outside_run_and_a_stop_cuts_one_short():
    assert "has no motions" in walking().requests.play_motion("squat").reason
    run = performing()
    assert "kung_fu" in run.requests.play_motion("waltz").reason
    run.requests.play_motion("squat")
    run.requests.stop("a test")
    assert "cut short: stopped by a test" in run.requests.motion_outcome("squat").reason
    assert "the stack is in damp" in run.requests.play_motion("squat").reason


def test_a_robot_that_keeps_stepping_is_not_given_to_a_policy_that_cannot_catch_it(imported):
    run = walking(policy=imported("unitree"))
    run.requests.swap(Controller.load("h1_2_pao"))
    answer = outcome(run, run.requests.swap_outcome)
    assert not answer.accepted and "does not stand still" in answer.reason and not run.sim.fallen
    run = performing()
    run.run(0.5)
    assert run.requests.set_mode("reserve", "").accepted
    run.run(1)
    assert "stands still" in run.requests.set_mode("run", "").reason


@pytest.mark.parametrize("moment", np.arange(5.0, 5.72, 0.12))
def test_the_reserve_catches_a_laden_pistol_squat_wherever_its_clock_was(moment):
    run = standing_with((6, 6))
    run.requests.play_motion("pistol_squat")
    run.run(moment)
    run.loop.fall_back("a test")
    run.run(3)
    assert run.loop.mode is Mode.RESERVE and not run.sim.fallen


@pytest.mark.parametrize(("side", "phase"), [("left", 0.65), ("right", 0.15)])
def test_a_standby_takes_over_with_the_lifted_leg_in_its_swing(side, phase):
    run = idle(policy="h1_2_pao")
    loop, state = run.loop, run.sim.state()
    for joint, angle in (("hip_pitch", -1.0), ("knee", 1.5)):
        state.joint_position[loop.robot.joint_names.index(f"{side}_{joint}_joint")] = angle
    loop.shadow(1.0, state, loop.damping, (0.0, 0.0, 0.0), walking=True)
    loop.inherit(1.05, Mode.RUN, True, None, "a test")
    run.run(0.02)
    clock = loop.crew.reserve.controller.observations["history"].ravel()[-2:]
    assert np.arctan2(*clock) / math.tau % 1 == pytest.approx(phase)


@pytest.mark.parametrize(("push", "mode"), [(0.05, Mode.RUN), (0.35, Mode.RESERVE)])
def test_a_push_on_one_leg_is_ridden_out_or_caught_by_the_reserve(push, mode):
    run = performing()
    run.loop.steering.cruise = (0.0, 0.0, 0.0)
    run.requests.play_motion("kung_fu")
    run.run(4)
    run.sim.world.base_twist[0, 1] += push
    answer = outcome(run, lambda: run.requests.motion_outcome("kung_fu"))
    run.run(3)
    assert run.loop.mode is mode and not run.sim.fallen
    assert ("is done" if mode is Mode.RUN else "cut short: the robot is losing its balance") in answer.reason


def test_a_shutdown_lets_the_motion_end():
    run = performing()
    run.requests.play_motion("squat")
    run.loop.close()
    run.run(5)
    assert run.loop.mode is Mode.RUN
    run.run(0.7)
    assert run.loop.mode is Mode.DAMP


def test_a_policy_with_spoiled_motions_is_refused_or_fails_its_rehearsal():
    policy = PolicyFile.read(find_policy("h1_2_pao"))
    with pytest.raises(SurefootError, match="rows of 62 finite values"):
        Controller(replace(policy, motions={"squat": np.zeros((9, 5))}))
    with pytest.raises(SurefootError, match="has none"):
        Controller(replace(policy, motions={}))
    shifted = {name: table + 0.8 * (np.arange(62) == 28) for name, table in policy.motions.items()}
    assert not rehearsed(replace(policy, motions=shifted), load_robot("h1_2")).manifest.rehearsal.passed


@pytest.mark.parametrize("payload", [(6, 0), (0, 6)])
def test_a_lopsided_load_is_not_taken_for_a_loss_of_balance(payload):
    run = standing_with(payload)
    run.requests.play_motion("kung_fu")
    assert outcome(run, lambda: run.requests.motion_outcome("kung_fu")).reason == "kung_fu is done"
