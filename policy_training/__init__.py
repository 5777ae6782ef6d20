"""The training companion: tasks, methods and export. Needs the `train` extra."""

import os

# torch's idle threads would spin for milliseconds after each tick's inference, on the cores that physics needs next.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
