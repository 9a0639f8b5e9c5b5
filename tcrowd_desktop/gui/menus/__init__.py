"""Each module has `install(workspace)`, which adds its actions when a project opens."""
