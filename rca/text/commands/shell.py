"""A parser for the small part of the shell's language in which checks are written.

It takes words, quotes, pipes, lists and redirections that write nothing. Substitutions, subshells,
brace expansion and the like can hide what will run, so a command that has them does not parse.
"""

import re
import shlex

LONGEST = 4000  # characters

_VARIABLE = r"\$(?:[A-Z][A-Z0-9_]*|\{[A-Z][A-Z0-9_]*\})"
_BLANK = r"<[A-Za-z][\w -]*(?<! )>"  # for the reader to fill in, such as <namespace>
# A variable may be empty. Were it allowed inside a flag, `-del${X}ete` would pass for an operand.
_VALUE = rf"{_VARIABLE}(?=\"?(?:[\s/:;|&]|$))"
_PIECE = "|".join(
    (
        r"[\w@%+=:,./*?~^\[\]-]|!(?==)",
        r"\\[^\n]",
        r"\{(?![^}]*\.\.)[\w.*\[\]/-]*\}",  # as in a JSONPath; a comma or two dots would expand
        r"'[^']*'",
        rf"\"(?:[^\"$`!\\]|\\[^\n]|!(?==)|\$(?=\")|{_VALUE})*\"",
        _VALUE,
        _BLANK,
    )
)
_TOKEN = re.compile(
    r"(?P<space>[ \t]+|\\\n(?=\s)|(?<=\s)\\\n|(?<!\S)#[\w .,:/-]*(?=\n|$))"
    r"|(?P<harmless>(?:[12&]?> ?/dev/null|2>&1|< ?/dev/null)(?=[\s;|&]|$))"
    r"|(?P<end>&&|\|\|?|[;\n])"
    rf"|(?P<word>(?:{_PIECE})++)"
)


def simple_commands(text: str) -> list[list[str]] | None:
    """The words of each program that it runs, or None if it is outside the language."""
    if len(text) > LONGEST or not text.replace("\n", "").replace("\t", "").isprintable():
        return None
    commands: list[list[str]] = [[]]
    at = 0
    while at < len(text):
        if not (token := _TOKEN.match(text, at)):
            return None
        at = token.end()
        if token["end"]:
            commands.append([])
        elif word := token["word"]:
            commands[-1].append(" ".join(shlex.split(word)))
    return [words for words in commands if words]
