"""The speed benchmark. Each part is a module with `run(case)`."""
