"""Documents and confirmed incidents, on their way into the index."""
