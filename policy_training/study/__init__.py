"""Methods compared at one budget, on the same episodes."""
