"""How a lookup says that it has no result."""


class Nothing(Exception):
    """The message tells the model why, so that it can tell "not there" from "not collected"."""
