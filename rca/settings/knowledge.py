"""The index of runbooks and past incidents."""

from rca.settings.base import Section


class KnowledgeSettings(Section):
    pass
