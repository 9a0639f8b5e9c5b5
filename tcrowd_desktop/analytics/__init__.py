"""What the answers show: results under the user's names, agreement, flags, figures, charts and the report."""
