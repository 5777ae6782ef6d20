import io
import json
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import assert_refused, linear_network, surefoot

from surefoot import Controller, SurefootError
from surefoot.policy.file import MAX_BYTES, PolicyFile, find_policy
from surefoot.robots import load_robot
from surefoot.simulation.rehearsal import rehearsed
from surefoot_core.network import open_session
from surefoot_core.resources import shipped

GOOD = find_policy("h1_2_walk")


def rewritten(path, **changes):
    with zipfile.ZipFile(GOOD) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            archive.writestr(name, changes.get(Path(name).stem, bytes)(source.read(name)))
    return path


def edited(change):
    def edit(content):
        change(fields := json.loads(content))
        return json.dumps(fields)

    return edit


@pytest.mark.parametrize("name", shipped("models", ".policy"))
def test_a_shipped_policy_is_small_rehearsed_and_has_a_card(name):
    controller = Controller.load(name)
    assert controller.manifest.rehearsal.passed
    assert controller.path.stat().st_size < 3e6
    assert controller.path.with_suffix(".md").is_file()


def test_format_version_1_still_opens():
    controller = Controller.load(Path(__file__).parent / "formats" / "version_1.policy")
    assert (controller.manifest.robot, controller.period, len(controller.joint_names)) == ("a1", 0.02, 12)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"actor": lambda content: content[:-1] + bytes([content[-1] ^ 1])}, "actor.onnx was altered"),
        ({"trace": lambda content: content + b"\0"}, "trace.npz was altered"),
        ({"manifest": edited(lambda m: m["joints"]["torso_joint"].update(kp=1.0))}, "manifest.json was altered"),
        ({"manifest": edited(lambda m: m["rehearsal"].update(passed=False))}, "manifest.json was altered"),
        ({"manifest": edited(lambda m: m.update(format_version=2))}, "upgrade Surefoot"),
        ({"manifest": edited(lambda m: m.pop("hashes"))}, "no manifest with hashes"),
        ({"manifest": lambda _: b"[" * 100_000}, "damaged"),
        ({"manifest": lambda content: content + b" " * 2**20}, "manifest is past the limit"),
        ({"actor": lambda _: bytes(MAX_BYTES + 1)}, "unpacks past the limit"),
    ],
)
def test_an_altered_file_is_refused(tmp_path, changes, cause):
    with pytest.raises(SurefootError, match=cause):
        Controller.load(rewritten(tmp_path / "p.policy", **changes))


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "p.policy").open("wb") as file:
        file.truncate(1 << 36)
    with pytest.raises(SurefootError, match="limit of 64 MiB"):
        Controller.load(tmp_path / "p.policy")


@given(st.integers(0, GOOD.stat().st_size - 1), st.booleans(), st.booleans())
def test_a_cut_or_flipped_file_is_refused_or_unharmed(tmp_path_factory, place, cut, near_the_end):
    content, path = bytearray(GOOD.read_bytes()), tmp_path_factory.getbasetemp() / "damaged.policy"
    place = -1 - place % 300 if near_the_end else place
    content[place] ^= 0x55
    path.write_bytes(content[:place] if cut else content)
    with suppress(SurefootError):
        policy, good = PolicyFile.read(path), PolicyFile.read(GOOD)
        assert not cut and (policy.manifest, policy.networks) == (good.manifest, good.networks)


def test_a_policy_that_departs_from_its_trace_is_refused_though_its_hashes_hold(tmp_path):
    policy = PolicyFile.read(GOOD)
    first, second, *rest = policy.manifest.actions
    replace(policy, manifest=policy.manifest.model_copy(update={"actions": (second, first, *rest)})).write(
        tmp_path / "p.policy"
    )
    with pytest.raises(SurefootError, match="departs from its own trace"):
        Controller.load(tmp_path / "p.policy")
    replace(policy, trace={}).write(tmp_path / "p.policy")
    with pytest.raises(SurefootError, match="whole ticks"):
        Controller.load(tmp_path / "p.policy")


def test_a_policy_that_scans_other_points_than_its_trace_is_refused(tmp_path):
    policy = PolicyFile.read(find_policy("anymal_ppal"))
    replace(policy, trace=policy.trace | {"scan_xy": policy.trace["scan_xy"][:, ::-1]}).write(tmp_path / "p.policy")
    with pytest.raises(SurefootError, match="scans other points"):
        Controller.load(tmp_path / "p.policy")


def test_a_pickle_in_the_trace_is_not_run(tmp_path):
    replace(PolicyFile.read(GOOD), trace={"target": np.array([io.BytesIO()])}).write(tmp_path / "p.policy")
    with pytest.raises(SurefootError, match="other than arrays of numbers"):
        Controller.load(tmp_path / "p.policy")


def test_a_network_cannot_read_weights_from_outside(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    onnx.save(linear_network(np.ones((64, 64))), "n.onnx", save_as_external_data=True, location="weights")
    with pytest.raises(SurefootError, match="self-contained"):
        open_session(Path("n.onnx").read_bytes())


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path, policy = tmp_path / "p.policy", PolicyFile.read(GOOD)
    policy.write(path)
    with pytest.raises(SurefootError, match="larger than the limit"):
        replace(policy, networks={"actor": bytes(MAX_BYTES)}).write(path)
    assert list(tmp_path.iterdir()) == [path] and Controller.load(path).period == 0.02


def test_inspect_diff_and_check_report(tmp_path):
    assert "needs a map          yes" in surefoot("inspect", "anymal_ppal").stdout
    assert json.loads(surefoot("inspect", "h1_2_walk", "--json").stdout)["robot"] == "h1_2"
    assert json.loads(surefoot("diff", "anymal_ppal", "anymal_moral_plus", "--json").stdout)["needs a map"] == [
        "yes",
        "no",
    ]
    assert json.loads(surefoot("check", "h1_2_walk", "--json").stdout)["passed"]
    assert_refused(surefoot("check", "h1_2_walk", "--robot", "anymal_c"), "a policy for h1_2")
    assert_refused(surefoot("inspect", tmp_path / "absent.policy"), "No such file")
    assert_refused(surefoot("inspect", "h1_2_wlak"), "choose from", "h1_2_walk")


def test_a_repeated_rehearsal_names_the_robot_that_it_was_on():
    policy = PolicyFile.read(find_policy("anymal_moral_plus"))
    first, *others = policy.manifest.rehearsal.robots
    assert others and rehearsed(policy, load_robot(first)).manifest.rehearsal.robots == (*others, first)


def test_an_array_with_a_broken_header_is_refused(tmp_path, monkeypatch):
    with zipfile.ZipFile(trace := io.BytesIO(), "w") as archive:
        archive.writestr("target.npy", b"\x93NUMPY\x01\x00\x08\x00{'a': (\n")
    monkeypatch.setattr("surefoot.policy.file._packed", lambda _: trace.getvalue())
    PolicyFile.read(GOOD).write(tmp_path / "p.policy")
    with pytest.raises(SurefootError, match="header is unreadable"):
        Controller.load(tmp_path / "p.policy")
