"""What each chart shows, for the window and the report to draw."""
