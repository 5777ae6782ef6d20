"""The training companion: tasks, methods and export. Needs the `train` extra."""
