"""Match a parsed command against the programs, verbs and flags of `read_only.yaml`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from rca.text.commands.shell import simple_commands

MayContact = Callable[[str], bool]

_SYSTEM_FOLDER = re.compile(r"^(?:/usr)?/s?bin/")
_HOST = re.compile(r"(?:\w+://)?(?:[^/@]*@)?(\[[^\]]*\]|[^/:?#]*)")
_SHELL_SYNTAX = re.compile(r"`[^`]* [-/][^`]*`|\$\(|&&|\| ?[a-z]|> ?/")


@dataclass(frozen=True)
class _Program:
    """The fields are explained at the top of `read_only.yaml`."""

    verbs: list[str] = field(default_factory=list)
    flags: str = ""
    valued: str = ""
    values: dict[str, str] = field(default_factory=dict)
    needs: str = ""
    operands: str = ".*"
    contacts: str = ""
    runs: str = ""
    after: int = 0

    def takes_value(self, flag: str) -> bool:
        return flag in self.values or flag in self.valued.split()

    def knows(self, flag: str) -> bool:
        return self.takes_value(flag) or flag in self.flags.split()


@dataclass
class _Arguments:
    flags: list[tuple[str, str]] = field(default_factory=list)  # each with its value, if any
    operands: list[str] = field(default_factory=list)
    rest: list[str] = field(default_factory=list)  # the command that a wrapper runs


def only_reads(command: str, may_contact: MayContact = lambda host: True) -> bool:
    """True if every part of it is known to change nothing. An unknown program counts as a change.

    `may_contact` is asked about each host that the command would connect to or look up.
    """
    commands = simple_commands(command)
    return bool(commands) and all(_reads(words, may_contact) for words in commands or ())


def holds_command(sentence: str) -> bool:
    """Whether prose has something in it that a reader could paste into a shell."""
    return bool(_SHELL_SYNTAX.search(sentence) or _invocation().search(sentence))


def _reads(words: list[str], may_contact: MayContact) -> bool:
    name = _SYSTEM_FOLDER.sub("", words[0])
    if name in _data()["harmless"].split():
        return True
    return any(_fits(program, words[1:], may_contact) for program in _programs().get(name, ()))


def _fits(program: _Program, words: list[str], may_contact: MayContact) -> bool:
    if not (given := _arguments(program, words)):
        return False
    operands = " ".join(given.operands)
    if program.verbs:
        verb = next((v for v in program.verbs if f"{operands} ".startswith(f"{v} ")), None)
        if verb is None:
            return False
        operands = operands[len(verb) + 1 :]
    places = program.contacts.split()
    addresses = [value for flag, value in given.flags if flag in places]
    addresses += given.operands if "operands" in places else []
    return (
        _matches(program.operands, operands)
        and all(_matches(program.values.get(flag, ".*"), value) for flag, value in given.flags)
        and (not program.needs or any(flag in program.needs.split() for flag, _ in given.flags))
        and all(may_contact(host) for address in addresses for host in _HOST.findall(address)[:1])
        and _runs_a_reader(program, given.rest, may_contact)
    )


def _runs_a_reader(program: _Program, rest: list[str], may_contact: MayContact) -> bool:
    if program.runs == "script":
        return len(rest) == 1 and only_reads(rest[0], may_contact)
    if program.runs == "line":
        return only_reads(" ".join(rest), may_contact)
    if program.runs == "words":
        return bool(rest) and _reads(rest, may_contact)
    return True


def _arguments(program: _Program, words: list[str]) -> _Arguments | None:
    """None if a flag is not on the program's list."""
    given, pending = _Arguments(), list(words)
    while pending:
        word = pending.pop(0)
        if program.runs and program.verbs and word == "--":
            given.rest = pending
            break
        if word.startswith("-") and word != "-":
            if not (flags := _flags(program, word, pending)):
                return None
            given.flags += flags
        elif program.runs and not program.verbs and len(given.operands) == program.after:
            given.rest = [word, *pending]
            break
        else:
            given.operands.append(word)
    return given


def _flags(program: _Program, word: str, pending: list[str]) -> list[tuple[str, str]]:
    """The flags in one word: `--tail=5`, `-name` or `-xsh`. A value may come out of `pending`."""

    def with_value(flag: str, attached: str) -> tuple[str, str]:
        # Some values are optional, so what looks like a flag is judged as one.
        offered = pending and not re.match("-[^0-9]", pending[0])
        follows = program.takes_value(flag) and not attached and offered
        return flag, pending.pop(0) if follows else attached.removeprefix("=")

    name = word.partition("=")[0]
    if program.knows(name):
        return [with_value(name, word[len(name) :])]
    flags: list[tuple[str, str]] = []
    for place, letter in enumerate(word[1:], 2):
        if not program.knows(flag := f"-{letter}"):
            return []
        if program.takes_value(flag):
            return [*flags, with_value(flag, word[place:])]
        flags.append((flag, ""))
    return flags


def _matches(pattern: str, text: str) -> bool:
    return bool(re.fullmatch(pattern, text, re.DOTALL))


@cache
def _data() -> dict[str, Any]:
    text = Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8")
    data: dict[str, Any] = yaml.load(text, yaml.CSafeLoader)
    return data


@cache
def _programs() -> dict[str, list[_Program]]:
    return {
        name: [_Program(**form) for form in (forms if isinstance(forms, list) else [forms])]
        for names, forms in _data()["programs"].items()
        for name in names.split()
    }


@cache
def _invocation() -> re.Pattern[str]:
    """A program's name, then what only a command line has after one: a flag, a path or a URL."""
    tools, others = (_data()["in_prose"][sort].split() for sort in ("with_verbs", "others"))
    return re.compile(
        rf"(?<![\w./-])(?:(?:{'|'.join(tools)}) [a-z-]"
        rf"|(?:{'|'.join(others)})(?:\.\w+)? (?:-{{1,2}}\w|[.~]?/|\w+://|\w+=/))"
        r"|\b(?:DROP|TRUNCATE) (?:TABLE|DATABASE)|\bDELETE FROM|\bFLUSH(?:ALL|DB)"
    )
