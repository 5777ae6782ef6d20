"""Every table of docs/benchmarks.md but those of faults and endurance. It takes twenty minutes.

python benchmarks/everything.py --unitree PATH/TO/unitree_rl_gym
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import tyro


def main(unitree: Path, recording: tuple[Path, ...] = ()) -> None:
    """Run the scripts one after another.

    Args:
        unitree: A checkout of unitree_rl_gym, for its deployment script and its H1-2 policy.
        recording: Folders of runs to replay. The default is to record a minute of each robot.
    """

    def run(script: str, *words: object) -> None:
        print(f"\n{script}.py", *words, flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{script}.py"), *map(str, words)], check=True)

    for flags in ((), ("--busy",), ("--console",)):
        run("sense_to_act", "--unitree", unitree, *flags)
    run("shipped_policies")
    run("step_and_maps")
    run("commands", "--unitree", unitree)
    with tempfile.TemporaryDirectory() as scratch:
        for robot, policy in () if recording else (("h1_2", "h1_2_walk"), ("anymal_c", "anymal_ppal")):
            run("endurance", "walk", "--robot", robot, "--policy", policy, "--minutes", 1, "--record", scratch)
        run("replays", *(recording or sorted(Path(scratch).iterdir())))
    run("training_rate")


if __name__ == "__main__":
    tyro.cli(main)
