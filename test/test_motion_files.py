import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from policy_training.motions.csv_file import read_rows
from policy_training.motions.library import make_motion
from policy_training.recipe import MotionFile
from surefoot import SurefootError
from surefoot.policy.motions import Poses
from surefoot.robots import load_robot

H1_2 = load_robot("h1_2")
HEADER = ["x", "y", "z", "qx", "qy", "qz", "qw", *H1_2.joint_names]


def table(source):
    return Poses.of(make_motion(source, H1_2, 0.02, 6.0)[1])


@pytest.fixture(scope="module")
def rows():
    """A squat at 10 Hz, facing another way."""
    poses = make_motion("squat", H1_2, 0.02, 6.0)[0][::5]
    turned = Rotation.from_euler("z", 2.5) * Rotation.from_quat(poses[:, 3:7], scalar_first=True)
    return np.column_stack([poses[:, :3], turned.as_quat(), poses[:, 7:]]).round(6)


def text_of(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(("name", "drop", "lifted"), [("squat", 0.3, 0), ("kung_fu", 0, 4), ("pistol_squat", 0.3, 0)])
def test_the_shipped_motions_are_the_real_thing_and_start_and_end_in_the_stance(name, drop, lifted):
    poses = table(name)
    assert_allclose(poses.joint_position[[0, -1]], [H1_2.per_joint("stance")] * 2, atol=1e-3)
    assert np.ptp(poses.height) >= drop and 0.02 * (poses.foot_height.max(1) > 0.25).sum() >= lifted
    assert (poses.foot_load[poses.height.argmin()].max() > 0.99) == (name != "squat")
    assert_allclose(poses.foot_load.sum(1), 1, atol=0.02)


@pytest.mark.parametrize(
    ("keyframe", "cause"),
    [
        ("drop: 0.8", "cannot reach"),
        ("left_foot: [0, 0, 0.2]", "the weight is on a lifted foot"),
        ("joints: {left_elbow_joint: 0}", "left_elbow_joint needs 1..% of its torque"),
        ("joints: {left_wrist_pitch_joint: 2}", "past its limit"),
        ("joints: {left_shoulder_roll_joint: -0.15, left_elbow_joint: 1.57}", "collide"),
        ("joints: {elbow: 0}", "left_elbow_joint"),
        ("hop: 1", "valid keys: seconds"),
    ],
)
def test_impossible_keyframes_are_refused_with_the_cause(tmp_path, keyframe, cause):
    (tmp_path / "m.yaml").write_text(f"keyframes: [{{seconds: 1, {keyframe}}}]")
    with pytest.raises(SurefootError, match=cause):
        table(str(tmp_path / "m.yaml"))


def test_overlong_and_unknown_motions_and_robots_without_soles_are_refused(tmp_path, rows):
    (tmp_path / "m.yaml").write_text("keyframes: [{seconds: 1e9}]")
    (tmp_path / "m.csv").write_text(text_of(rows) * 6)
    for source, cause in (
        (str(tmp_path / "m.yaml"), "300 s"),
        (MotionFile(csv=str(tmp_path / "m.csv"), rate=1), "300 s"),
        ("waltz", "kung_fu"),
    ):
        with pytest.raises(SurefootError, match=cause):
            table(source)
    with pytest.raises(SurefootError, match="two flat feet"):
        make_motion("squat", load_robot("a1"), 0.02, 0.0)


def test_a_csv_gives_the_motion_that_it_was_made_from(tmp_path, rows):
    (tmp_path / "m.csv").write_text(text_of(rows))
    made, original = table(MotionFile(csv=str(tmp_path / "m.csv"), rate=10)), table("squat")
    for column, expected in zip(made[:5], original, strict=False):
        assert_allclose(column[75 : 75 + len(expected)], expected, atol=0.02)


@pytest.mark.parametrize(
    "save",
    [
        lambda rows: text_of([["Take 3"], [], HEADER, *rows]).encode(),
        lambda rows: text_of(rows, ";").replace(".", ",").encode("utf-8-sig"),
        lambda rows: text_of([[name.upper() for name in HEADER], *rows], "\t").encode("utf-16"),
        lambda rows: text_of([["time", *HEADER], *([7, *row] for row in rows)]).encode(),
        lambda rows: text_of(rows, "  ").replace("\n", "\r\n\r\n").encode(),
        lambda rows: text_of([*rows[:3], [""] * 34, *rows[3:]], ", ").encode(),
        lambda rows: text_of(np.vstack([HEADER, rows])[:, [0, 1, 2, 6, 3, 4, 5, *range(33, 6, -1)]]).encode(),
    ],
)
def test_a_csv_as_people_save_it_loads_like_the_clean_one(tmp_path, rows, save):
    (tmp_path / "m.csv").write_bytes(save(rows))
    assert np.array_equal(read_rows(tmp_path / "m.csv", H1_2), rows)


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [(33, "0,0", "35 columns"), (6, "2", "unit quaternion"), (10, "90", "left_knee_joint"), (9, "n/a", "column 10")],
)
def test_a_wrong_row_is_named(tmp_path, rows, column, value, cause):
    cells = rows.astype(str)
    cells[4, column] = value
    (tmp_path / "m.csv").write_text(text_of([HEADER, *cells]))
    with pytest.raises(SurefootError, match=f"row 6: .*{cause}"):
        read_rows(tmp_path / "m.csv", H1_2)


def test_another_robots_motion_is_refused(data):
    with pytest.raises(SurefootError, match="row 1: it has 36 columns, but h1_2 needs 7 and 27 joints"):
        read_rows(next(data.glob("motions/*/*.csv")), H1_2)
