"""Commands that measure accuracy, speed and cost."""
