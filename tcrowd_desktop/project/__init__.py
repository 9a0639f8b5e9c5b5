"""The user's verbs, each one transaction. `facade.Project` gathers them; `frames.infer` needs no project."""
