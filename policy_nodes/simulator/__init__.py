"""A simulated robot that speaks the real one's protocol."""
