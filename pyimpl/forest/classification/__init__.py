"""Classification forests."""
