"""The model endpoint."""

from rca.settings.base import Section


class LlmSettings(Section):
    pass
