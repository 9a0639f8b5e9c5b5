"""Icons, web assets and the desktop entry."""
