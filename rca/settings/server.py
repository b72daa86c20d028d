"""The webhook server and where results are delivered."""

from rca.settings.base import Section


class ServerSettings(Section):
    pass
