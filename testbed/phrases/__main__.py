"""List the phrases that lack a translation.

    python -m testbed.phrases [--update] [LANGUAGE]

`--update` also adds them to the language's .po file, to be filled in, and removes from it those
that the product no longer has.
"""

import argparse
import sys

from babel.messages import Catalog
from babel.messages.pofile import write_po

from rca.catalog.locale import FOLDER
from testbed.phrases import NOT_EXTRACTED, phrases, translations, untranslated

HEADER = """\
# The product's text in another language, written by a language model.
# docs/languages.md explains the blanks and how to bring this file up to date."""


def update(language):
    old = translations(language)
    new = Catalog(language, None, HEADER, "rca-agent", creation_date=old.creation_date, fuzzy=False)
    for text, path in phrases().items():
        new.add(text, old[text].string if text in old else "", locations=[(path, None)])
    for message in old:
        if NOT_EXTRACTED in message.user_comments and message.id not in new:
            new.add(message.id, message.string, user_comments=[NOT_EXTRACTED])
    for message in new:
        message.flags.clear()  # gettext's checks of format strings do not know these blanks
    with (FOLDER / f"{language}.po").open("wb") as file:
        write_po(file, new, width=None)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("language", nargs="?", default="ko")
    parser.add_argument("--update", action="store_true", help="bring the .po file up to date")
    args = parser.parse_args()
    if args.update:
        update(args.language)
    missing = untranslated(args.language)
    for text, path in missing.items():
        print(f"{path}\t{text}")
    return bool(missing)


if __name__ == "__main__":
    sys.exit(main())
