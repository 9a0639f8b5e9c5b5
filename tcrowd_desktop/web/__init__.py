"""The workers' page, served on the office network."""

LOOPBACK = "127.0.0.1"
PORT = 8765
