"""Kinds of error: a vocabulary for what programs say when they fail, whatever the program."""

from typing import Literal

from pydantic import Field

from rca.catalog.modes import Advice
from rca.catalog.signals import Entry, Name, Pattern
from rca.state import Layer

# Where the fault lies, seen from the program that wrote the error.
#   own      in the writer: its disk, its settings, its code
#   server   in the server that answered with this error, or wrote it about its clients
#   either   between the two, as with a password: in whichever of them changed
#   call     somewhere on the way to what it called, or behind it, so the walk goes on there
#   nowhere  it is harmless: the program's users lose nothing
Locus = Literal["own", "server", "either", "call", "nowhere"]


class ErrorKind(Entry):
    """Its `statement` names the writer as `{client}`, and the other end as `{server}`."""

    id: Name
    title: str
    locus: Locus
    patterns: list[Pattern] = Field(min_length=1)
    layer: Layer = "application"
    statement: str = ""
    says_why: bool = True  # if not, it is a cause only together with the change that led to it
    generic: bool = False  # any other kind that matches the same line says more
    shared: bool = False  # another client of the server can bring it about
    lasting: bool = False  # it is said once, and holds until its writer is seen at work again
    of_node: bool = False  # the fault is the node's, whichever of its pods reports it
    set_off_by: Pattern = ""  # changes that can lead to it, matched against their summary and field
    actions: list[Advice] = []


class Program(Entry):
    """A kind of server, so that an error which gives no address can still be traced to it."""

    id: Name
    names: Pattern  # its images and workloads
    ports: list[int] = []
    errors: Pattern = ""  # marks that its client libraries and its protocol leave on an error


class Complaint(Entry):
    """What an alert may be about. An all-clear needs a healthy reading of one of its signals."""

    id: Name
    title: str
    words: Pattern  # searched for in the alert's name
    signals: list[Name]
