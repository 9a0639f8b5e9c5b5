"""Generated tables and simulated crowds."""
