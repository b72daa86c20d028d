"""Starting investigations on Temporal, and keeping their results."""
