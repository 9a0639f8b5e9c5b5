"""One set of actions for any selection of items or tasks, on any page."""
