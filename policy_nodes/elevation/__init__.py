"""The elevation node: a shell around `elevation_bridge.keeper`."""
