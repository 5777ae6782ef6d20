"""Starting a stack: its settings, its folder, its processes and its message packages."""
