"""Log lines to evidence."""
