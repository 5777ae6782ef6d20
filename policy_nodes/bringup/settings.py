"""Every parameter of a stack, declared once. Each node reads those that concern it."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from elevation_bridge.keeper import MapSettings
from surefoot.loop.settings import GuardSettings
from surefoot_core.errors import SurefootError
from surefoot_core.files import read_yaml
from surefoot_core.schema import Record, Vector


class SimulationSettings(Record):
    """Any other link refuses these."""

    autostart: bool = Field(True, description="In simulation: stand and run without being asked.")
    velocity: Vector = Field((0.0, 0.0, 0.0), description="In simulation: vx, vy and yaw rate until someone steers.")
    terrain: str = Field("flat", description="In simulation: flat, rough, slope, stairs, boxes or course.")
    payload: tuple[float, float] = Field((0.0, 0.0), description="In simulation: [kg] in the left and right hand.")
    map_noise: float = Field(0.0, ge=0, le=1, description="In simulation: [m] of uniform noise on each map cell.")
    map_holes: float = Field(0.0, ge=0, le=1, description="In simulation: the share of map cells that are unknown.")
    map_drift: float = Field(0.0, ge=-2, le=2, description="In simulation: [m] to which the map's height drifts.")
    map_dropout: float = Field(0.0, ge=0, description="In simulation: [s] of walking after which maps stop; 0: never.")


class BagSettings(Record):
    """Any other link refuses these."""

    bag: str = Field("", description="With the link `bag`: the bag to play. Empty: listen to `ros2 bag play`.")
    speed: float = Field(
        1.0, ge=0.01, le=10, description="With the link `bag`: times real time, for a bag that we play."
    )
    bag_topics: str = Field("", description="With the link `bag`: a choice among its topics, as `imu=/a map=/b`.")


class Settings(GuardSettings, MapSettings, SimulationSettings, BagSettings):
    """ROS parameters, all read-only."""

    robot: str = Field("", description="A shipped robot, or the path of a description, MJCF or URDF.")
    policy: str = Field("", description="A policy file, or the name of a shipped policy.")
    reserve: str = Field("", description="The blind policy that takes over. Empty: a second copy of a blind policy.")
    link: Literal["sim", "hardware", "bag"] = Field("sim", description="Only `hardware` can reach a real robot.")
    unrehearsed: bool = Field(False, description="Let a policy without a passed rehearsal drive hardware.")
    interface: str = Field("", description="The network interface that leads to a Unitree robot.")
    unitree_domain: int = Field(0, ge=0, le=232, description="The DDS domain of a Unitree robot.")
    state_topic: str = Field(
        "", description="The robot's state, on hardware or in a played bag. Empty: the maker's name for it."
    )
    command_topic: str = Field("", description="The robot's motor commands, on hardware. Empty: the maker's name.")
    map_topic: str = Field("", description="The GridMap. Empty: the simulator's, or ANYmal's own on hardware.")
    joy_axes: tuple[int, int, int] = Field((1, 0, 3), description="The axes of `joy` for forward, left and turn left.")
    joy_buttons: tuple[int, int, int, int] = Field(
        (7, 0, 1, 6), description="The buttons of `joy` for Start, A, B and Select."
    )
    record: str = Field(
        "",
        description="The folder in which each run gets its own. Empty: ~/.local/state/surefoot. `none`: no recording.",
    )
    console: str = Field("127.0.0.1", description="The address on which the web console listens. `none`: no console.")
    console_port: int = Field(8080, ge=1024, le=64000, description="The first port that the console tries.")
    priority: int = Field(50, ge=0, le=90, description="The real-time priority to take where allowed; 0 for none.")
    run_id: str = Field("", description="Set at start, so that a restarted node knows its own stack's last word.")

    @property
    def hardware(self) -> bool:
        """Whether a real robot may be at the other end."""
        return self.link == "hardware"

    @property
    def listens_to_others(self) -> bool:
        """Whether the state and the map come under a real robot's topic names."""
        return self.hardware or (self.link == "bag" and not self.bag)

    @property
    def loopback(self) -> bool:
        """Whether all traffic stays on this machine."""
        return not self.hardware or self.interface == "lo"


def read_parameter_file(path: Path) -> dict[str, Any]:
    """The parameters in a ROS parameter file."""
    content = read_yaml(path)
    parameters = content["/**"].get("ros__parameters") if isinstance(content.get("/**"), dict) else None
    if not isinstance(parameters, dict) or len(content) > 1:
        raise SurefootError(f"{path} must hold all its parameters under `/**:` and `ros__parameters:`")
    return parameters
