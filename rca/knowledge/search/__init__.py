"""What to search for, the search itself, and what a match means."""
