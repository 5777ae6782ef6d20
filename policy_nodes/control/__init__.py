"""The policy node: a shell around `surefoot.loop`."""
