"""Pure functions from evidence to conclusions."""
