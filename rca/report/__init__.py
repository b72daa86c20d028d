"""The result of an investigation, for a terminal, a ticket and a browser."""
