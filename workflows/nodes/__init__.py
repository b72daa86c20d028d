"""Each node, declared once."""
