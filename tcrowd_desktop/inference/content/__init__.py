"""Evidence from the items themselves and from the team's own models. docs/predictions.md has the method."""
