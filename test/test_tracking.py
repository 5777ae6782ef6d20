import json

import numpy as np
import pytest
import torch
import yaml
from support import assert_refused, surefoot

from policy_training import cli
from policy_training.checkpoint import Checkpoint
from policy_training.export import export_policy
from policy_training.learning.ppo import PPO
from policy_training.learning.replay_buffer import ReplayBuffer
from policy_training.methods import set_up
from policy_training.recipe import load_recipe
from policy_training.tracking.starts import Starts
from policy_training.train import train
from surefoot import Controller, SurefootError
from surefoot.evaluation.motions import payload_cases, perform
from surefoot.evaluation.trials import Subject
from surefoot.policy.file import PolicyFile, find_policy
from surefoot.robots import load_robot

TINY = {
    "samples": 640,
    "task": {"motions": {"squat": "squat"}},
    "learning": {"robots": 8, "horizon": 20, "epochs": 1},
    "prediction": {"batch": 16, "updates": 2},
}


def tiny(method, **changes):
    return load_recipe("h1_2_pao", method=method, **TINY | changes)


def changed_by_update(method, part, lessons=True, progress=0.0):
    learner = PPO(*set_up(tiny(method), 0, 1), torch.device("cpu"))
    agent = learner.agent
    agent.schedule(progress)
    if not lessons:
        agent.lessons = lambda _: iter(())
    before = [weight.clone() for weight in getattr(agent, part).parameters()]
    for _ in range(2):
        learner.update(learner.collect(), progress)
    return any(not torch.equal(*pair) for pair in zip(before, getattr(agent, part).parameters(), strict=True))


def test_in_pao_only_prediction_trains_the_encoder():
    assert not changed_by_update("pao", "encoder", lessons=False) and changed_by_update("pao", "actor", lessons=False)
    agent = set_up(tiny("pao"), 0, 1)[1]
    now, then = ({"history": torch.randn(4, 32 * 87), "reference": torch.randn(4, 70)} for _ in range(2))
    for term in ("next", "future"):
        agent.zero_grad()
        agent.prediction_losses(now, then)[term].backward()
        assert all(weight.grad.any() for weight in agent.encoder.parameters())
        assert all(weight.grad is None for weight in agent.actor.parameters())
    assert changed_by_update("pao", "encoder")


def test_in_lsh_ppo_trains_the_encoder():
    assert changed_by_update("lsh", "encoder", lessons=False)


@pytest.mark.parametrize(("progress", "trained"), [(0.1, "teacher actor"), (0.65, "encoder"), (0.9, "actor")])
def test_each_phase_of_a_rma_trains_its_own_part(progress, trained):
    parts = [part for part in ("teacher", "encoder", "actor") if changed_by_update("a_rma", part, progress=progress)]
    assert parts == trained.split()


@pytest.mark.parametrize("method", ["pao", "sh", "lsh", "lsh_large", "a_rma"])
def test_each_method_trains_and_exports_a_policy_that_needs_only_what_the_robot_measures(tmp_path, method):
    train(tiny(method), tmp_path, threads=1)
    export_policy(Checkpoint.load(tmp_path), load_robot("h1_2")).write(tmp_path / "p.policy")
    controller = Controller.load(tmp_path / "p.policy")
    assert (controller.needs, controller.motions) == (set(), {"squat": 5.52})
    assert list(controller.estimates) == ["payload"] * (method != "sh")


def test_the_replay_buffer_gives_the_histories_that_the_robot_would_have_had():
    buffer, ended = ReplayBuffer(ticks=20, frames=3), torch.arange(12) == 5
    for ticks in torch.arange(12.0).chunk(3):
        buffer.add(ticks[:, None], ticks[:, None], ended[ticks.long(), None])
    now, then = buffer.draw(300)
    pairs = {(tuple(a), tuple(b)) for a, b in zip(now["history"].tolist(), then["history"].tolist(), strict=True)}
    assert {((3, 4, 5), (4, 5, 6))}.isdisjoint(pairs) and {((6, 6, 6), (6, 6, 7)), ((2, 3, 4), (3, 4, 5))} < pairs


def test_starts_favour_the_moments_before_falls():
    starts = Starts(1000, np.random.default_rng(0))
    starts.record(np.full(10, 540))
    rows = starts.draw(2000)
    assert 0.45 < ((rows >= 500) & (rows < 525)).mean() < 0.6 and len(set(rows // 25)) == 40


def test_wrong_methods_and_gains_name_the_valid_ones():
    with pytest.raises(SurefootError, match="a_rma"):
        tiny("rma")
    with pytest.raises(SurefootError, match="left_knee_joint"):
        set_up(tiny("sh", task={"gains": {"shin": (1, 1)}}), 0, 1)


def test_the_shipped_policy_performs_on_unitrees_model_and_uses_its_latent(data):
    robot = load_robot(str(data / "robots/h1_2_27dof/h1_2_handless.xml"))
    subject, payloads = Subject(PolicyFile.read(find_policy("h1_2_pao")), robot), payload_cases(4)["random"]
    own, shuffled = (perform(subject, "kung_fu", payloads, 12, shuffle)[0] for shuffle in (False, True))
    assert own.finished == 1 and own.foot_high >= 4 and own.payload_error < 1
    assert shuffled.episode_return < own.episode_return


def test_evaluate_reports_each_motion(tmp_path):
    flags = ["--payload", 2, 2, "--trials", 1, "--plot", tmp_path / "p.png", "--json"]
    results = json.loads(surefoot("evaluate", "h1_2_pao", *flags).stdout)
    assert list(results) == ["kung_fu", "squat", "pistol_squat"] and results["squat"]["2 + 2"]["drop"] >= 0.3
    assert (tmp_path / "p.png").exists()


def test_a_tiny_study_can_be_split_resumed_and_summarised(tmp_path, capsys):
    (tmp_path / "r.yaml").write_text(yaml.safe_dump({"extends": "h1_2_pao"} | TINY))
    plan = {"recipe": str(tmp_path / "r.yaml"), "methods": {"pao": 2, "sh": 1}, "samples": 320, "trials": 1}
    (file := tmp_path / "s.yaml").write_text(yaml.safe_dump(plan, sort_keys=False))
    cli.study(str(file), out=tmp_path, part=(2, 2), threads=1)
    assert "2 of 3 runs are in other parts" in capsys.readouterr().out
    with pytest.raises(SurefootError, match="no result for seed 0 of pao"):
        cli.study(str(file), out=tmp_path, finished=True)
    finished = (tmp_path / "sh_0/result.json").stat().st_mtime_ns
    cli.study(str(file), out=tmp_path, threads=1)
    assert (tmp_path / "sh_0/result.json").stat().st_mtime_ns == finished
    assert "| normalised return | 1.000 ± " in (tmp_path / "table.md").read_text() and (tmp_path / "plots.png").exists()
    assert len(json.loads((tmp_path / "results.json").read_text())["runs"]["pao"]) == 2
    readout = next(row for row in (tmp_path / "table.md").read_text().splitlines() if "readout" in row)
    assert readout.endswith("|  |"), "SH has no latent"
    more = plan | {"methods": {"pao": 3, "lsh": 1, "sh": 2}}
    (tmp_path / "more.yaml").write_text(yaml.safe_dump(more, sort_keys=False))
    cli.study(str(tmp_path / "more.yaml"), out=tmp_path, finished=True)
    assert (tmp_path / "table.md").read_text().startswith("|  | pao | sh |\n| --- | --- | --- |\n| seeds | 2 | 1 |")
    assert not (tmp_path / "pao_2").exists()
    cli.study(str(file), out=tmp_path, seeds=1, methods=("pao",))
    runs = json.loads((tmp_path / "results.json").read_text())["runs"]
    assert {method: len(seeds) for method, seeds in runs.items()} == {"pao": 1}
    with pytest.raises(SurefootError, match="past this study's budget"):
        cli.study(str(file), out=tmp_path, samples=100, threads=1)
    assert_refused(surefoot("study", "history", "--part", 3, 2), "--part")
    assert_refused(surefoot("study", "history", "--methods", "rma"), "choose from", "a_rma")
