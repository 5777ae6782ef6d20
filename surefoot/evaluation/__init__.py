"""How well a policy walks, in simulation. Needs the `sim` extra."""
