"""A question put to files and snapshots, in place of the target that they hold."""

from rca.state import Target


def target_of(about: str) -> Target:
    """`NAMESPACE`, `NAMESPACE/NAME` or `node/NAME`."""
    place, _, name = about.partition("/")
    return Target(node=name) if place == "node" and name else Target(namespace=place, service=name)
