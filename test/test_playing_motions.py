from dataclasses import replace

import numpy as np
import pytest
from support import random_state, speed, walking

from surefoot import Controller, SurefootError
from surefoot.loop.modes import Mode
from surefoot.policy.file import PolicyFile, find_policy
from surefoot.robots import load_robot
from surefoot.simulation.rehearsal import rehearsed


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
