"""The cause that a passage gives, in its own words."""

from rca.knowledge.index.roles import topic
from rca.state import Passage


def stated_cause(passage: Passage) -> str:
    return (passage.explanation or topic(passage.section) or passage.title).rstrip(".")
