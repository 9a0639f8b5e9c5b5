"""One module per command, with a one-line docstring, `add_arguments(parser)` and `run(options)`."""
