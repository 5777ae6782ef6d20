import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from support import DATA

from policy_nodes.bringup.environment import stay_on_loopback
from surefoot.importers.convert import import_policy
from surefoot.robots import load_robot
from surefoot.simulation.rehearsal import rehearsed

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

LIVE = ("stack", "operator", "launch", "cable", "hardware_link", "anymal_link")
WITH_STACKS = ("bag_link", "replay")
"""These need no prompt mock, so they run beside the live ones; last, when the ROS messages have been built."""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A shared machine can stall a mock robot for 100 ms, which a stack rightly takes for a fault."""
    items.sort(key=lambda item: item.path.stem.removeprefix("test_") in WITH_STACKS)
    for item in items:
        if (subject := item.path.stem.removeprefix("test_")) in LIVE:
            item.add_marker("live")
        if subject in LIVE + WITH_STACKS:
            item.add_marker(pytest.mark.flaky(reruns=1))


@pytest.fixture(scope="session", autouse=True)
def apart_from_other_stacks(pytestconfig):
    """`surefoot stop` in a test must never reach a stack that the developer is running."""
    folder = os.environ["SUREFOOT_RUNTIME_DIR"] = tempfile.mkdtemp(prefix="surefoot-test-")
    os.environ["XDG_STATE_HOME"] = f"{folder}/recordings"
    os.environ["ROS_DOMAIN_ID"] = str((40 if pytestconfig.option.markexpr == "live" else 20) + os.getpid() % 15)
    stay_on_loopback()
    yield
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def data() -> Path:
    if not DATA.is_dir():
        pytest.skip(f"other people's policies, models and maps are not at {DATA}")
    return DATA


@pytest.fixture(scope="session")
def imported(data, tmp_path_factory):
    """The policy file of one of the exports in the test data."""
    folder = tmp_path_factory.mktemp("imported")
    exports = {
        "unitree": ("unitree_rl_gym_h1_2", "h1_2", None),
        "mjlab": ("unitree_rl_mjlab_h1_2", "h1_2", None),
        "g1": ("unitree_rl_lab_g1", "g1", None),
        "isaac": ("isaaclab_anymal_c_rough", "anymal_c", "isaaclab_anymal_rough"),
        "legged_gym": ("legged_gym_anymal_c_flat", "anymal_c", "legged_gym_anymal_flat"),
    }

    def file(name):
        path, (source, robot, preset) = folder / f"{name}.policy", exports[name]
        if not path.exists():
            body = load_robot(robot)
            rehearsed(import_policy(data / "policies" / source, body, preset=preset), body).write(path)
        return path

    return file
