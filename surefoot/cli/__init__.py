"""The `surefoot` command. Subcommands import what they need when they run, so each starts quickly."""
