"""What users can do with a project, as plain functions. `project/facade.py` binds each to `Project`."""
