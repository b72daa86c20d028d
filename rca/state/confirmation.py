"""What a person says was the true cause."""

from rca.state.base import Model


class Confirmation(Model):
    cause: str
    fix: str = ""
