"""The recorder: one MCAP file per run, written away from the tick."""
