"""The flags that say how to show a stored result."""

import argparse

from rca.errors import InputError


def add_reader_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--language", metavar="LANG", help="en or ko (default: that of the run)")
    parser.add_argument("--timezone", metavar="ZONE", help="show times in it, such as Asia/Seoul")


def check_language(args: argparse.Namespace) -> None:
    from rca.catalog.locale import language_code

    if args.language and not language_code(args.language):
        raise InputError(f"--language {args.language}: results can be shown in en or ko")
