"""Every fault, on real processes, against the simulator."""
