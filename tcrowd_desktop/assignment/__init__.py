"""Which tasks to hand to whom."""
