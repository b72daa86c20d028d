"""The language of a command's own messages."""

from contextvars import ContextVar

chosen = ContextVar("language", default="")  # set once the settings have been read


def say(text: str) -> str:
    if not chosen.get():
        return text  # and a command in English does not wait for the catalog's code to load
    from rca.catalog.locale import translator

    return translator(chosen.get())(text)
