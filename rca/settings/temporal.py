"""Where workflows run."""

from rca.settings.base import Section


class TemporalSettings(Section):
    pass
