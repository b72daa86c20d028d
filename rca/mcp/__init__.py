"""The Model Context Protocol: investigations and their evidence as tools for an agent."""
