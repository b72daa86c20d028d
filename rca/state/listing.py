"""Objects that are not all of their kind."""

from rca.state.raw import Object


class Selection(list[Object]):
    """Objects that were saved one by one. Others of the kind may exist, so none is missing."""
