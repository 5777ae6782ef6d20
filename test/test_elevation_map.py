import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from support import grid_map

from elevation_bridge import ElevationMap, ScanPattern
from elevation_bridge.scan import Scanner
from surefoot import SurefootError
from surefoot_core.resources import share
from surefoot_core.rotations import from_rpy


@pytest.mark.parametrize("name", "abc")
def test_heights_match_grid_maps_own_answers(data, name):
    golden = dict(np.load(data / f"grid_maps/map_{name}.npz"))
    message = grid_map(np.zeros(golden["dim_sizes"][::-1]), float(golden["resolution"]), golden["position"][:2])
    message.data[0].data = golden["data"][0]
    message.outer_start_index, message.inner_start_index = golden["outer_start_index"], golden["inner_start_index"]
    terrain, reliable = ElevationMap.from_message(message), golden["linear_reliable"]
    assert_array_equal(terrain.heights_at(golden["query_xy"]), golden["nearest"])
    linear = terrain.heights_at(golden["query_xy"], interpolation="linear")
    assert_allclose(linear[reliable], golden["linear_unwrapped"][reliable], atol=1e-5, rtol=0)


@pytest.mark.parametrize("bag", ["grid_map_ros1/grid_map.bag", "grid_map_ros2/grid_map_bag"])
def test_maps_in_bags_load_with_our_own_definitions(data, bag):
    types = get_typestore(Stores.ROS2_JAZZY)
    for file in share("interfaces/stand_ins/grid_map_msgs/msg").iterdir():
        types.register(get_types_from_msg(file.read_text(), f"grid_map_msgs/msg/{file.stem}"))
    with AnyReader([data / "bags" / bag], default_typestore=types) as reader:
        messages = [reader.deserialize(raw, connection.msgtype) for connection, _, raw in reader.messages()]
    assert messages
    for message in messages:
        terrain, stored = ElevationMap.from_message(message), message.data[message.layers.index("elevation")].data
        assert terrain.frame and np.isfinite(stored).any()
        assert_array_equal(terrain.heights.ravel("F"), stored)


@st.composite
def moved_maps(draw):
    nx, ny, resolution = draw(st.integers(2, 30)), draw(st.integers(2, 30)), draw(st.sampled_from([0.02, 0.04, 0.25]))
    centre = np.array(draw(st.tuples(st.floats(-50, 50), st.floats(-50, 50))))
    cells = centre + resolution * (np.array([nx, ny]) / 2 - 0.5 - np.moveaxis(np.indices((nx, ny)), 0, -1))
    start = draw(st.integers(0, nx - 1)), draw(st.integers(0, ny - 1))
    plane = lambda xy: (xy - centre) @ (0.3, -0.7)  # noqa: E731
    return grid_map(plane(cells), resolution, centre, start, row_major=draw(st.booleans())), cells, plane


@given(moved_maps())
def test_a_moved_non_square_map_keeps_its_ground_in_place(case):
    message, cells, plane = case
    terrain, resolution, rng = ElevationMap.from_message(message), message.info.resolution, np.random.default_rng(0)
    assert_allclose(
        terrain.heights_at(cells + rng.uniform(-0.49, 0.49, cells.shape) * resolution), plane(cells), atol=1e-5
    )
    between = rng.uniform(cells[-1, -1], cells[0, 0], (50, 2))
    assert_allclose(terrain.heights_at(between, "linear"), plane(between), atol=1e-5)
    steps = 0.51 * resolution * np.eye(2)
    outside = np.vstack([cells[0, 0] + steps, cells[-1, -1] - steps, [(1e300, 0), (np.nan, 0), (0, -np.inf)]])
    assert np.isnan([terrain.heights_at(outside, kind) for kind in ("nearest", "linear")]).all()


def test_the_plus_edges_belong_to_the_map():
    terrain = ElevationMap.from_message(grid_map([[1, 2], [3, 4]], 0.5))
    assert_array_equal(
        terrain.heights_at([(0.5, 0.5), (0.5, -0.25), (-0.25, 0.5), (-0.5, 0), (0, -0.5)]), [1, 2, 3, np.nan, np.nan]
    )
    assert terrain.heights_at(np.zeros((0, 2))).shape == (0,)


def test_another_layer_is_unknown_where_the_basic_one_was_cleared():
    message = grid_map([[np.nan, 1.0, np.inf]], smooth=[[5.0, 6.0, 7.0]])
    assert_array_equal(ElevationMap.from_message(message, layer="smooth").heights, [[np.nan, 6, np.nan]])
    assert_array_equal(ElevationMap.from_message(message).heights, [[np.nan, 1, np.nan]])


def test_an_unknown_interpolation_lists_the_choices():
    with pytest.raises(SurefootError, match="nearest, linear"):
        ElevationMap(np.zeros((2, 2)), 1.0, (0, 0)).heights_at([(0, 0)], "cubic")


def scanner(**changes):
    fields = {"nx": 3, "ny": 2, "spacing": (1.0, 1.0), "fastest": "x", "offset": 0.5, "holes": "mean"}
    return Scanner(ScanPattern(**fields | changes))


@pytest.mark.parametrize(("fastest", "second"), [("x", (10.5, 21)), ("y", (9.5, 20))])
def test_a_scan_follows_yaw_alone_in_its_declared_order(fastest, second):
    xy = scanner(fastest=fastest, centre=(1, 0)).locate(np.array([10.0, 20, 1]), from_rpy(0.3, 0.2, np.pi / 2))
    assert_allclose(xy[:2], [(10.5, 20), second], atol=1e-12)


@pytest.mark.parametrize(("holes", "filled"), [("mean", 0.3), ("lowest", 0.5), ("level", 0.0)])
def test_holes_are_filled_as_declared_and_no_nan_gets_through(holes, filled):
    terrain = ElevationMap([[0.0, 0.0], [0.4, 0.4], [np.nan, np.nan]], 1.0, (0, 0))
    level = from_rpy(0, 0, 0)
    assert_allclose(scanner(holes=holes).read(terrain, np.array([0, 0, 1.0]), level), [filled, 0.1, 0.5] * 2, atol=1e-6)
    assert_array_equal(scanner(holes=holes).read(terrain, np.array([9, 9, 1.0]), level), np.zeros(6))
