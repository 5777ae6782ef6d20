import json
import warnings
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
import yaml
from numpy.testing import assert_allclose
from support import assert_refused, linear_network, random_state, surefoot
from torch.jit._script import script

from surefoot import Controller, SurefootError
from surefoot.importers.convert import import_policy
from surefoot.importers.torch_onnx import to_onnx
from surefoot.policy.summary import differences
from surefoot.robots import load_robot
from surefoot.simulation.model import build_model
from surefoot.simulation.rehearsal import rehearsed
from surefoot_core.files import read_yaml
from surefoot_core.resources import share

H1_2, ANYMAL = load_robot("h1_2"), load_robot("anymal_c")
FLAT = read_yaml(share("config/presets/legged_gym_anymal_flat.yaml"))


def written(path, content):
    path.write_text(content if isinstance(content, str) else yaml.safe_dump(content, sort_keys=False))
    return path


@pytest.fixture
def network(tmp_path):
    def save(inputs=48, outputs=12, **options):
        weight = np.random.default_rng(0).normal(0, 0.05, (inputs, outputs))
        onnx.save(linear_network(weight), tmp_path / "policy.onnx", **options)
        return tmp_path / "policy.onnx"

    return save


@pytest.mark.parametrize(
    ("source", "robot", "preset"),
    [
        ("unitree_rl_gym_h1_2", "h1_2_12dof/h1_2_12dof.xml", None),
        ("unitree_rl_gym_h1_2", "h1_2_27dof/scene.xml", None),
        ("unitree_rl_mjlab_h1_2", "h1_2_27dof/scene.xml", None),
        ("unitree_rl_lab_g1", "g1_29dof/g1_29dof_rev_1_0.xml", None),
        ("rl_sar_go2", "go2/go2.xml", None),
        ("isaaclab_anymal_c_rough", "mjcf_anymal_c/anymal_c.xml", "isaaclab_anymal_rough"),
        ("legged_gym_anymal_c_flat", "urdf_anymal_c/anymal.urdf", "legged_gym_anymal_flat"),
    ],
)
def test_an_export_imports_and_walks_its_makers_model(data, source, robot, preset):
    body = load_robot(data / "robots" / robot)
    rehearsal = rehearsed(import_policy(data / "policies" / source, body, preset=preset), body).manifest.rehearsal
    assert rehearsal.passed and rehearsal.speed > 0.38 and rehearsal.seconds > 20, rehearsal.summary


def test_an_export_with_its_own_schema_takes_a_description(data, tmp_path):
    source = data / "policies/h1v2_isaac_h1_2"
    with pytest.raises(SurefootError, match="nothing describes policy.onnx"):
        import_policy(source, H1_2)
    policy = import_policy(source, H1_2, [Path(__file__).parents[1] / "docs/examples/h1_2_legs.yaml"])
    assert rehearsed(policy, H1_2).manifest.rehearsal.passed


def test_either_deploy_yaml_gives_the_same_policy(data):
    folder = data / "policies/unitree_rl_gym_h1_2"
    real, sim = (import_policy(folder / "motion.pt", H1_2, [folder / f"deploy_{k}.yaml"]) for k in ("real", "mujoco"))
    assert set(differences(real, sim)) == {"vx limits", "vy limits", "wz limits", "origin"}


def test_exchanged_joints_import_as_failed_in_rehearsal(data, tmp_path):
    folder, out = data / "policies/unitree_rl_gym_h1_2", tmp_path / "swapped.policy"
    config = read_yaml(folder / "deploy_real.yaml") | {"leg_joint2motor_idx": [0, 2, 1, 3, 4, 5, 6, 8, 7, 9, 10, 11]}
    result = surefoot(
        "import", folder, "--robot", "h1_2", "--config", written(tmp_path / "c.yaml", config), "--out", out
    )
    assert_refused(result, "failed its rehearsal")
    assert not json.loads(surefoot("inspect", out, "--json").stdout)["rehearsal"]["passed"]


def test_mjlabs_metadata_needs_only_what_it_lacks(data, tmp_path):
    folder = data / "policies/unitree_rl_mjlab_h1_2"
    with pytest.raises(SurefootError, match="add the line `period: 0.02`"):
        import_policy(folder / "final_policy.onnx", H1_2)
    added = {"period": 0.02, "imu_frame": "torso", "commands": FLAT["commands"]}
    with pytest.raises(SurefootError, match=r"(?s)unknown observation term 'phase'.*rename"):
        import_policy(folder / "final_policy.onnx", H1_2, [written(tmp_path / "c.yaml", added)])
    added["rename"] = {"phase": {"term": "gait_phase", "params": {"period": 0.6, "zero_below": 0.1}}}
    policy = import_policy(folder / "final_policy.onnx", H1_2, [written(tmp_path / "c.yaml", added)])
    assert rehearsed(policy, H1_2).manifest.rehearsal.passed


def test_io_descriptors_translate(data, tmp_path, network):
    robot = load_robot(data / "robots/g1_29dof/g1_29dof_rev_1_0.xml")
    descriptors = data / "policies/isaaclab_io_descriptor_g1_config_only/unitree_g1_velocity_history.yaml"
    added = {
        "commands": FLAT["commands"],
        "kp": 100,
        "kd": 2,
        "rename": {"locomotion_command": {"term": "velocity_command"}},
    }
    manifest = import_policy(network(255, 14), robot, [descriptors, written(tmp_path / "c.yaml", added)]).manifest
    assert [action.joint for action in manifest.actions[:2]] == ["left_hip_pitch_joint", "right_hip_pitch_joint"]
    assert {term.history for term in manifest.observations["observation"].terms} == {5}


ISAAC_ENV = """
decimation: 4
sim: {dt: 0.005}
scene:
  robot:
    init_state: {joint_pos: {.*HAA: 0.0, .*F_HFE: 0.4, .*H_HFE: -0.4, .*F_KFE: -0.8, .*H_KFE: 0.8}}
    actuators: {legs: {joint_names_expr: [.*HAA, .*HFE, .*KFE], stiffness: {.*: 80.0}, damping: 2.0}}
  height_scanner:
    offset: {pos: !!python/tuple [0.0, 0.0, 20.0]}
    pattern_cfg: {resolution: 0.1, size: [1.6, 1.0], ordering: xy}
commands:
  base_velocity: {ranges: {lin_vel_x: !!python/tuple [-1.0, 1.0], lin_vel_y: [-1.0, 1.0], ang_vel_z: [-1.0, 1.0]}}
actions:
  joint_pos: {class_type: "mdp:JointPositionAction", joint_names: [.*], scale: 0.5, use_default_offset: true}
observations:
  policy:
    history_length: null
    a: &term {func: "mdp:base_lin_vel", params: {}, clip: null, scale: null, history_length: 0}
    b: {<<: *term, func: "mdp:base_ang_vel"}
    c: {<<: *term, func: "mdp:projected_gravity"}
    d: {<<: *term, func: "mdp:generated_commands"}
    e: {<<: *term, func: "mdp:joint_pos_rel"}
    f: {<<: *term, func: "mdp:joint_vel_rel", params: {ids: !!python/object/apply:builtins.slice [null, null, null]}}
    g: {<<: *term, func: "mdp:last_action"}
    h: {<<: *term, func: "mdp:height_scan", params: {sensor_cfg: {name: height_scanner}}, clip: [-1.0, 1.0]}
"""


def test_isaac_labs_env_yaml_and_a_joint_order_give_the_preset(tmp_path, network):
    source, preset = network(235, save_as_external_data=True, location="policy.onnx.data"), "isaaclab_anymal_rough"
    (tmp_path / "params").mkdir()
    written(tmp_path / "params/env.yaml", ISAAC_ENV)
    written(tmp_path / "params/agent.yaml", {"seed": 1})
    with pytest.raises(SurefootError, match="does not state `joints`"):
        import_policy(tmp_path, ANYMAL)
    order = {"joints": read_yaml(share(f"config/presets/{preset}.yaml"))["joints"]}
    ours = import_policy(tmp_path, ANYMAL, [written(tmp_path / "params/order.txt", order)])
    theirs = import_policy(source, ANYMAL, preset=preset)
    assert ours.manifest.actions == theirs.manifest.actions and ours.manifest.joints == theirs.manifest.joints
    assert_allclose(ours.trace["target"], theirs.trace["target"])


class Recurrent(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.rnn, self.actor = torch.nn.GRU(48, 8, 2), torch.nn.Linear(8, 12)
        self.register_buffer("hidden_state", torch.ones(2, 1, 8))

    def step(self, obs, h):
        out, h = self.rnn(obs.unsqueeze(0), h)
        return self.actor(out.squeeze(0)), h

    def forward(self, obs):
        action, h = self.step(obs, self.hidden_state)
        self.hidden_state[:] = h
        return action


def test_a_gru_imports_alike_from_torchscript_and_from_onnx(tmp_path):
    module = Recurrent()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        script(module).save(tmp_path / "p.pt")
    module.forward = module.step
    inputs = {"obs": torch.zeros(1, 48), "h_in": torch.zeros(2, 1, 8)}
    (tmp_path / "p.onnx").write_bytes(to_onnx(module, inputs, ["actions", "h_out"]))
    first, second = (import_policy(tmp_path / f, ANYMAL, preset="legged_gym_anymal_flat") for f in ("p.pt", "p.onnx"))
    assert_allclose(first.trace["target"], second.trace["target"], atol=1e-5)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"observations": FLAT["observations"][1:]}, "takes 48 values, but its terms add up to 45"),
        ({"observations": [{"term": "moon_phase"}]}, "unknown observation term 'moon_phase'.*gait_phase"),
        ({"observations": [{"term": "gait_phase"}]}, "gait_phase: `period` is missing"),
        ({"observations": [{"term": "gravity", "scale": [1, 2]}]}, "3 values, but 2 scales"),
        ({"joints": ["LF_HAA"] * 12}, "same joint"),
        ({"joints": ["knee"]}, "unknown joint of anymal_c 'knee'"),
        ({"kp": [80] * 11}, "`kp` has 11 values, for 12 joints"),
        ({"kp": {".*HAA": 80}}, "`kp` gives 0 values for LF_HFE"),
        ({"kp": {"(": 80}}, "bad regular expression"),
        ({"kp": 0}, "gains are zero"),
        ({"kd": -1}, "greater than or equal to 0"),
        ({"kd": True}, "`kd"),
        ({"kd": float("nan")}, "finite"),
        ({"action_scale": 0}, "scale of zero"),
        ({"perod": 0.02}, "unknown key 'perod'; valid keys: period"),
        ({"commands": FLAT["commands"] | {"vx": [0.2, 1]}}, "must include zero"),
        ({"action_clip": [1, -1]}, "lower bound"),
    ],
)
def test_a_wrong_description_names_its_mistake(tmp_path, network, change, cause):
    with pytest.raises(SurefootError, match=cause):
        import_policy(network(), ANYMAL, [written(tmp_path / "d.yaml", FLAT | change)])


def test_the_imu_frame_is_not_guessed(tmp_path, network):
    description = FLAT | {"joints": list(H1_2.joint_names[:12]), "stance": 0}
    with pytest.raises(SurefootError, match="imu_frame: base` or `imu_frame: torso"):
        import_policy(network(), H1_2, [written(tmp_path / "d.yaml", description)])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "key: value"),
        ("kp: 1\nkp: 2\n", "line 2.*given twice"),
        ("a: [1,\n", "not valid YAML"),
        ("a: " + "[" * 5000, "limit of 32 levels"),
        ("a: &a [*a]", "limit of 32 levels"),
        ("a0: &a0 [1, 1]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(25)), "200000 values"),
        ("#" * 2**21, "limit of 1 MiB"),
    ],
    ids=lambda text: text[:12],
)
def test_bad_yaml_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(SurefootError, match=cause):
        read_yaml(written(tmp_path / "d.yaml", text))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_yaml_saved_on_windows_reads_like_the_clean_file(tmp_path, encoding):
    (tmp_path / "d.yaml").write_bytes(yaml.safe_dump(FLAT).replace("\n", "\r\n").encode(encoding))
    assert read_yaml(tmp_path / "d.yaml") == FLAT


def test_a_choice_may_be_in_any_letter_case(tmp_path, network):
    description = FLAT | {"joints": list(H1_2.joint_names[:12]), "stance": 0, "imu_frame": "Torso"}
    assert import_policy(network(), H1_2, [written(tmp_path / "d.yaml", description)]).manifest.sensor_joint


def test_python_tags_are_data(tmp_path):
    text = f"a: !!python/object/apply:os.mkdir [{tmp_path / 'made'}]"
    assert read_yaml(written(tmp_path / "d.yaml", text)) == {"a": [str(tmp_path / "made")]}
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(("name", "cause"), [("p.onnx", "ONNX"), ("p.pt", "not a whole TorchScript")])
def test_a_truncated_network_is_refused(tmp_path, network, name, cause):
    (tmp_path / name).write_bytes(network().read_bytes()[:200])
    with pytest.raises(SurefootError, match=cause):
        import_policy(tmp_path / name, ANYMAL, preset="legged_gym_anymal_flat")


def test_a_users_term_is_found_through_its_entry_point(tmp_path, network, monkeypatch):
    (tmp_path / "my_terms-1.dist-info").mkdir()
    written(tmp_path / "my_terms-1.dist-info/METADATA", "Name: my_terms\nVersion: 1\n")
    written(
        tmp_path / "my_terms-1.dist-info/entry_points.txt", "[surefoot.terms]\nbase_height = my_terms:base_height\n"
    )
    written(tmp_path / "my_terms.py", (Path(__file__).parents[1] / "docs/examples/my_terms.py").read_text())
    monkeypatch.syspath_prepend(tmp_path)
    description = FLAT | {"observations": [{"term": "base_height", "params": {"nominal": 0.5}}]}
    policy = import_policy(network(1), ANYMAL, [written(tmp_path / "d.yaml", description)])
    controller = Controller(policy)
    controller.propose(random_state(controller, np.random.default_rng(0)))
    assert controller.observations["observation"] == pytest.approx([0.05])


def test_a_model_without_feet_is_refused(tmp_path):
    text = """<mujoco><asset><mesh name="m" file="m.stl"/></asset><worldbody><body><geom size="1"/>
        <body pos="0 0 -1"><joint name="knee"/><inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/>
        <geom type="mesh" mesh="m"/></body></body></worldbody></mujoco>"""
    with pytest.raises(SurefootError, match="no foot past knee"):
        build_model(load_robot(written(tmp_path / "r.xml", text)), 0.002)
    with pytest.raises(SurefootError, match="MuJoCo cannot load"):
        load_robot(written(tmp_path / "r.xml", text[:-20]))
