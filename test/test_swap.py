import os
import time
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import idle, walking

from policy_nodes.control.loader import Loader
from surefoot import Controller, SurefootError
from surefoot.loop.modes import Mode
from surefoot.policy.file import PolicyFile, find_policy


def until_done(run):
    for _ in range(60):
        run.run(0.02)
        if outcome := run.requests.swap_outcome():
            return outcome
    raise AssertionError("the swap took more than 1.2 s")


def altered(name, **changes):
    policy = PolicyFile.read(find_policy(name))
    policy = replace(policy, manifest=policy.manifest.model_copy(update=changes))
    return Controller(policy, "altered")


def test_the_candidates_history_is_warm_at_the_hand_over():
    run, candidate, recent = walking("anymal_c"), Controller.load("anymal_ppal"), []
    assert run.requests.swap(candidate).accepted
    while run.loop.crew.policy.controller is not candidate:
        sample = run.sample()
        recent.append((sample.state.joint_position, run.tick(sample).position))
    candidate.propose(run.sample().state, run.loop.velocity, run.sim.terrain)
    frames, (positions, targets) = candidate.observations["history"].reshape(6, -1), np.swapaxes(recent[-5:], 0, 1)
    assert_allclose(frames[:5, 6:18], positions - candidate.stance, atol=1e-6)
    assert_allclose(frames[1:, 30:42], (targets - candidate.stance) / 0.5, atol=1e-6)


@pytest.mark.parametrize(
    ("robot", "names"),
    [("h1_2", ["unitree", "mjlab", "h1_2_walk"]), ("anymal_c", ["anymal_ppal", "isaac", "anymal_moral_plus"])],
)
def test_swaps_and_rollbacks_among_unlike_policies_keep_the_robot_up(imported, robot, names):
    run, rng = walking(robot), np.random.default_rng(0)
    reserve, files = run.loop.crew.reserve, [name if "_" in name else imported(name) for name in names]
    for i in range(40):
        before = run.loop.crew.previous
        answer = run.requests.rollback() if i % 3 == 2 else run.requests.swap(Controller.load(rng.choice(files)))
        assert answer.accepted and "is in control" in until_done(run).reason
        assert i % 3 != 2 or run.loop.crew.policy is before
        run.run(rng.uniform(0.1, 1))
    assert (run.loop.mode, run.loop.fault, run.sim.fallen, run.loop.crew.reserve) == (Mode.RUN, None, False, reserve)


def test_a_shadow_only_follows_until_it_is_promoted():
    run, twin = walking("anymal_c"), walking("anymal_c")
    assert run.requests.swap(Controller.load("anymal_ppal"), shadow=True).accepted
    for _ in range(80):
        assert_array_equal(run.tick(run.sample()).position, twin.tick(twin.sample()).position)
    shadow = run.loop.crew.candidate
    assert run.loop.crew.gap.shape == (12,) and 0.01 < run.loop.crew.gap.max() < 1.5
    assert run.requests.swap(Controller.load("anymal_ppal")).accepted and until_done(run).accepted
    assert run.loop.crew.policy is shadow


def test_a_rollback_ends_a_shadow_trial_and_needs_a_previous_policy():
    run = walking()
    run.requests.swap(Controller.load("h1_2_walk"), shadow=True)
    assert "dropped" in run.requests.rollback().reason and run.loop.crew.candidate is None
    assert "no previous policy" in run.requests.rollback().reason


def test_a_refusal_leaves_the_running_policy_untouched():
    run = walking("anymal_c")
    policy, rehearsal = run.loop.crew.policy, run.loop.crew.policy.controller.manifest.rehearsal
    run.loop.terrain = None
    for candidate, cause in [
        (Controller.load("h1_2_walk"), "a policy for h1_2"),
        (Controller.load("anymal_ppal"), "needs a map"),
        (altered("anymal_moral_plus", period=0.01), "every 0.01 s"),
        (
            altered("anymal_moral_plus", rehearsal=rehearsal.model_copy(update={"passed": False})),
            "failed its rehearsal",
        ),
    ]:
        answer = run.requests.swap(candidate)
        assert not answer.accepted and cause in answer.reason
    assert (run.loop.crew.policy, run.loop.crew.candidate, run.loop.fault) == (policy, None, None)


def test_a_candidate_that_loses_its_map_does_not_take_over():
    run = walking("anymal_c")
    run.requests.swap(Controller.load("anymal_ppal"))
    run.loop.terrain = None
    assert "did not take over" in until_done(run).reason and run.loop.mode is Mode.RUN


def test_at_rest_a_swap_needs_no_warming():
    run = idle("anymal_c")
    run.requests.swap(Controller.load("anymal_ppal"))
    assert run.requests.swap_outcome().reason == "anymal_ppal is the policy for `run`"


def test_a_network_too_large_to_open_between_ticks_is_refused_only_where_time_is_short():
    with pytest.raises(SurefootError, match="too large to open between two ticks"):
        Controller.load("h1_2_walk", size_limit=1000)


def loaded_between_ticks(path):
    loader = Loader(str(path), walking=True)
    while loader.result is None:
        loader.lend(0.02, due=time.monotonic() + 0.02)
    return loader.result


def test_a_policy_too_slow_to_follow_is_refused(tmp_path, monkeypatch):
    assert isinstance(loaded_between_ticks("h1_2_walk"), Controller)
    os.mkfifo(tmp_path / "pipe.policy")
    assert "is a pipe" in str(loaded_between_ticks(tmp_path / "pipe.policy"))
    clock = iter(range(100))
    monkeypatch.setattr(time, "thread_time", lambda: next(clock))
    assert "too long to follow" in str(loaded_between_ticks("h1_2_walk"))
