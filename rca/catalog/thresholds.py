"""The numbers that steer a verdict. A site overrides one by repeating its id with a new value."""

from pydantic import FiniteFloat

from rca.catalog.signals import Entry, Name


class Threshold(Entry):
    id: Name
    value: FiniteFloat
    unit: str = ""
    rule: str = ""  # what the number decides, in a sentence
