"""Policy files, and the one step function."""
