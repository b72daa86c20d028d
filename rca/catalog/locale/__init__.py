"""The product's text in other languages.

The code and the catalog write English, and results are stored in it. A sentence is translated when
it is shown, by finding the phrase that it was made from in a gettext catalog, `LANGUAGE.po`.
"""

import re
from functools import cache
from pathlib import Path

from rca.catalog.locale.phrasebook import Phrasebook
from rca.catalog.locale.translator import Translator

FOLDER = Path(__file__).parent
LANGUAGES = {"en": "English", "ko": "Korean"}


def language_code(language: str) -> str | None:
    """`ko` for `ko`, `ko-KR` or `Korean`; None for a language that only a model can write."""
    asked = re.split("[-_]", language.strip().lower())[0] or "en"
    return next((code for code, name in LANGUAGES.items() if asked in (code, name.lower())), None)


def translator(language: str) -> Translator:
    code = language_code(language) or "en"
    return Translator(code, _phrasebook(code))


@cache
def _phrasebook(code: str) -> Phrasebook:
    if code == "en":
        return Phrasebook({})
    from babel.messages.pofile import read_po

    with (FOLDER / f"{code}.po").open("rb") as file:
        messages = [(str(message.id), str(message.string)) for message in read_po(file)]
    # A phrase that is its own translation is a name or a command, and would only hide real ones.
    return Phrasebook(
        {english: text for english, text in messages if english and text not in ("", english)}
    )
