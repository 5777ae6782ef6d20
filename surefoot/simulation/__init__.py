"""MuJoCo models, terrain and worlds. Needs the `sim` extra."""
