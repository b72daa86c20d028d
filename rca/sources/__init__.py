"""Sources fetch; they never judge."""
