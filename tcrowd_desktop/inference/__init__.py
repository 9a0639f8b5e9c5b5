"""Truth inference: one module per method, each a function from an `AnswerTable` and a `Run` to an `Estimate`."""
