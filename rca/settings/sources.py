"""The live sources of evidence."""

from rca.settings.base import Section


class SourcesSettings(Section):
    pass
