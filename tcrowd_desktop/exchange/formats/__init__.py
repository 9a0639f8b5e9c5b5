"""From a file's bytes to rows or records, one module per kind of file."""
