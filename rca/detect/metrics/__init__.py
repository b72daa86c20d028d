"""Series to evidence."""
