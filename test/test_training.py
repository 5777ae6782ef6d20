import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
import yaml
from numpy.testing import assert_allclose
from support import assert_refused, surefoot

from policy_training.bodies import draw_body
from policy_training.checkpoint import Checkpoint
from policy_training.export import export_policy
from policy_training.learning.networks import elu
from policy_training.learning.ppo import PPO
from policy_training.methods import set_up
from policy_training.recipe import Ground, load_recipe
from policy_training.train import train
from policy_training.walking.curriculum import Curriculum
from surefoot import Controller, RobotState, SurefootError
from surefoot.evaluation.measures import stair_success
from surefoot.evaluation.trials import Subject
from surefoot.policy.file import PolicyFile, find_policy
from surefoot.policy.step import Step
from surefoot.robots import load_robot
from surefoot.simulation.mapper import MapFaults
from surefoot.simulation.terrain import Box, Terrain
from surefoot_core.resources import shipped

TINY = {"samples": 256, "ground": {"levels": 2}, "learning": {"robots": 16, "horizon": 8}}


def tiny(name="anymal_ppal", **changes):
    return load_recipe(name, **TINY | changes)


@pytest.mark.parametrize("name", sorted(set(shipped("config/recipes", ".yaml")) - {"h1_2_pao"}))
def test_each_walking_recipe_trains_and_exports_for_each_of_its_robots(tmp_path, name):
    assert train(tiny(name), tmp_path, threads=1) == 256
    for robot in map(load_robot, set(tiny(name).bodies.references)):
        export_policy(Checkpoint.load(tmp_path), robot).write(tmp_path / "p.policy")
        controller = Controller.load(tmp_path / "p.policy")
        assert controller.joint_names == list(robot.joint_names) and ("terrain" in controller.needs) == ("ppal" in name)
    assert list(tmp_path.glob("events.out.tfevents*"))


@pytest.mark.flaky(reruns=1)
def test_a_short_train_export_and_run(tmp_path):
    (tmp_path / "r.yaml").write_text(yaml.safe_dump({"extends": "anymal_moral_plus"} | TINY))
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    command = [*launcher, "--master-port=29873", "-m", "surefoot", "train", "r.yaml", "--samples", "512"]
    trained = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120, check=False)
    assert "has 512 samples" in trained.stdout, trained.stderr
    assert_refused(surefoot("export", tmp_path / "runs/r"), "failed its rehearsal")
    run = surefoot(
        "run", "--robot", "anymal_c", "--policy", tmp_path / "runs/r.policy", "--duration", 1, "--json", "--no-console"
    )
    assert json.loads(run.stdout)["mode"] == "run", run.stderr


def test_a_run_resumes_and_can_be_fine_tuned_but_not_mixed_up(tmp_path):
    run, seen = tmp_path / "run", []
    train(tiny(), run, threads=1)
    train(tiny(samples=512), run, threads=1, report=lambda samples, _: seen.append(samples))
    assert seen == [384, 512]
    with pytest.raises(SurefootError, match="another recipe"):
        train(tiny(seed=1), run)
    train(tiny(samples=128, seed=1), tmp_path / "tuned", start_from=run, threads=1)
    before, after = Checkpoint.load(run), Checkpoint.load(tmp_path / "tuned")
    assert after.inherited_samples == 512
    assert_allclose(after.agent["actor.layers.0.weight"], before.agent["actor.layers.0.weight"], atol=0.01)
    with pytest.raises(SurefootError, match="another actor"):
        train(tiny("anymal_moral"), tmp_path / "other", start_from=run)


def test_a_seed_decides_the_run(tmp_path):
    for name, seed in (("a", 0), ("b", 0), ("c", 1)):
        train(tiny(seed=seed), tmp_path / name, threads=1)
    a, b, c = (Checkpoint.load(tmp_path / name).agent["actor.last.weight"] for name in "abc")
    assert torch.equal(a, b) and not torch.equal(a, c)


def test_a_diverged_run_stops_and_keeps_its_last_good_checkpoint(tmp_path, monkeypatch):
    train(tiny(), tmp_path, threads=1)
    monkeypatch.setattr(torch.nn.utils, "clip_grad_norm_", lambda weights, _: weights[0].grad.fill_(torch.nan))
    with pytest.raises(SurefootError, match="diverged"):
        train(tiny(samples=1024), tmp_path, threads=1)
    kept = Checkpoint.load(tmp_path)
    assert kept.samples == 256 and all(weight.isfinite().all() for weight in kept.agent.values())


def test_wrong_recipes_and_runs_name_the_valid_ones(tmp_path):
    (tmp_path / "r.yaml").write_text("extends: anymal_ppal\nlearning: {epoch: 3}")
    assert_refused(surefoot("train", tmp_path / "r.yaml"), "unknown key 'epoch'", "epochs")
    assert_refused(surefoot("train", "ppal"), "anymal_ppal")
    (tmp_path / "checkpoint.pt").write_bytes(b"PK")
    with pytest.raises(SurefootError, match="damaged"):
        Checkpoint.load(tmp_path)


@pytest.mark.parametrize(("method", "actor", "critic"), [("moral", 0, 0), ("moral_plus", 0, 85), ("ppal", 85, 85)])
def test_the_variants_differ_in_who_sees_the_ground(method, actor, critic):
    signals, _ = set_up(tiny(method=method), 0, 1)[0].observe()
    assert (signals.get("scan", np.zeros((16, 0))).shape[1], signals["privileged"].shape[1] - 14) == (actor, critic)
    if actor:
        noise = abs(signals["scan"] - signals["privileged"][:, 14:]).max(1)
        assert noise.min() > 0.015 and noise.max() < 0.15


def test_the_actor_never_sees_the_truth_and_ppo_does_not_train_the_estimator():
    learner = PPO(*set_up(tiny(), 0, 1), torch.device("cpu"))
    rollout, before = learner.collect(), learner.agent.estimator.last.weight.clone()
    signals, estimate = rollout.experience.signals, rollout.experience.estimate
    learner.agent.lessons = lambda _: iter(())
    learner.update(rollout, 0.0)
    assert torch.equal(before, learner.agent.estimator.last.weight)
    blinded = {name: signals[name] for name in ("history", "scan")}
    assert torch.equal(learner.agent.actor_input(blinded, estimate), learner.agent.actor_input(signals, estimate))


def test_the_mirror_gives_the_observations_of_the_mirrored_world():
    task, rng = set_up(tiny(), 0, 1)[0], np.random.default_rng(0)
    manifest = Controller.load("anymal_ppal").manifest
    q, dq, action = rng.normal(size=(3, 12))
    orientation, omega, velocity = rng.normal((1, 0, 0, 0), 0.2), rng.normal(size=3), np.array([0.5, 0.2, 0.3])
    seen = []
    for side, legs in ((1, [0, 1, 2, 3]), (-1, [1, 0, 3, 2])):
        joints = [(values.reshape(4, 3)[legs] * (side, 1, 1)).ravel() for values in (q, dq, action)]
        step, flip = Step(manifest), np.array([side, 1, side])
        step.inputs.last_action, step.inputs.time = joints[2], 0.1 + (side < 0) * tiny().task.gait_period / 2
        state = RobotState(*joints[:2], orientation * (1, *flip), omega * flip, position=(0, 0, 0.5))
        step.observe(state, velocity * (1, side, side), Terrain((Box(0.3, side * 0.33, 0.2, 0.52, 0.43),)))
        seen.append(step.groups)
    for name in ("history", "scan"):
        index, sign = task.mirrors[name]
        assert_allclose(seen[0][name][index] * sign, seen[1][name], atol=1e-6)


def test_bodies_vary_around_their_reference_and_stay_symmetric():
    reference, rng = load_robot("anymal_c"), np.random.default_rng(0)
    robots = [draw_body(reference, 0.53, tiny().bodies, rng).robot for _ in range(60)]
    masses = [robot.mass for robot in robots]
    assert min(masses) < 45 and max(masses) > 55 and {robot.drive.elasticity for robot in robots} == {0, 1}
    assert all(
        robot.links[2].origin[2] == robot.links[11].origin[2] != reference.links[2].origin[2] for robot in robots
    )


def test_the_curriculum_promotes_demotes_and_stops_early_for_small_bodies():
    curriculum = Curriculum(Ground(mix={"stairs": 1}, levels=4), np.array([0.55, 0.55, 0.27]), np.random.default_rng(0))
    robots, yes, highest = np.arange(3), np.ones(3, bool), np.zeros(3)
    for _ in range(6):
        curriculum.judge(robots, mastered=yes, failed=~yes)
        highest = np.maximum(highest, curriculum.level)
    curriculum.level[:] = 1
    curriculum.judge(robots, mastered=~yes, failed=np.array([True, False, False]))
    assert (highest.tolist(), curriculum.level.tolist()) == ([3, 3, 1], [0, 1, 1])


def test_evaluate_measures_and_draws(tmp_path):
    flags = ["--seconds", 3, "--trials", 1, "--rises", 0.1, 0.6, "--no-sweep", "--plot", tmp_path / "p.png", "--json"]
    results = json.loads(surefoot("evaluate", "anymal_ppal", *flags).stdout)
    assert results["stairs"] == {"0.1": [1, 1, 1], "0.6": [0, 0, 0]}
    assert results["tracking"]["flat"]["error"] < 0.12 and results["tracking"]["flat"]["estimate_error"] < 0.1
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_the_deployed_arrangement_climbs_on_a_map_that_defeats_the_policy_alone():
    policy, reserve = (PolicyFile.read(find_policy(name)) for name in ("anymal_ppal", "anymal_moral_plus"))
    alone, faults = Subject(policy, load_robot("anymal_c")), MapFaults(offset=-0.45)
    assert (
        stair_success(alone, 0.18, 1, faults)
        != [1, 1, 1]
        == stair_success(replace(alone, reserve=reserve), 0.18, 1, faults)
    )


def test_evaluate_reproduces_a_known_result_through_the_real_drives_network(data, imported):
    flags = [
        "--robot",
        data / "robots/mjcf_anymal_c/anymal_c.xml",
        "--drive",
        data / "actuators/anydrive_v3_lstm/weights.npz",
    ]
    results = json.loads(surefoot("evaluate", imported("isaac"), *flags, "--no-sweep", "--json", "--rises").stdout)
    assert results["tracking"]["flat"]["error"] == pytest.approx(0.064, abs=0.006)


@pytest.mark.parametrize("name", ["anymal_ppal", "h1_2_pao"])
def test_an_unstable_simulation_ends_its_episode_and_spoils_no_figure(name):
    task, _ = set_up(load_recipe(name, learning={"robots": 8}), 0, 1)
    task.restart_at(task.levels, staggered=False)
    task.herd.world.base_twist[0, 0] = 1e3
    outcome = task.step(np.zeros((8, len(task.manifest.actions))))
    assert outcome.fell.tolist() == [True] + [False] * 7
    assert abs(task.observe()[0]["truth"]).max() < 100 and min(task.totals.values()) > -10


def test_the_activation_and_its_gradient_are_torchs_elu():
    values = torch.linspace(-30, 30, 1001, requires_grad=True)
    ours, theirs = elu(values), torch.nn.functional.elu(values)
    assert_allclose(ours.detach(), theirs.detach(), atol=1e-6)
    assert_allclose(*(torch.autograd.grad(each.sum(), values)[0] for each in (ours, theirs)), atol=1e-6)
