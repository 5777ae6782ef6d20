"""What a simulated robot did, by the simulator's own truth."""

from dataclasses import dataclass, field

from surefoot.simulation.simulated_robot import SimulatedRobot
from surefoot_core.rotations import heading


@dataclass
class Trip:
    """Counted while a policy walks it."""

    seconds: float = 0.0
    distance: float = 0.0
    """[m] forward, along its heading."""
    climbed: float = 0.0
    """[m] the highest ground under its base."""
    fell: bool = False
    position: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    """[m]"""

    def add(self, sim: SimulatedRobot, elapsed: float) -> None:
        """Take in the last `elapsed` [s]."""
        pose = sim.world.base_pose[0]
        self.seconds += elapsed
        self.distance += ((complex(*pose[:2]) - complex(*self.position[:2])) / heading(pose[3:])).real
        self.climbed = max(self.climbed, float(sim.terrain.heights_at(pose[:2])))
        self.position = pose[:3].tolist()
