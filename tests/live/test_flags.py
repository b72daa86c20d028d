"""A time as people type it."""

import argparse
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from rca.cli.live_flags import add_live_flags, parse_time, typed_incident, wants_live
from rca.errors import InputError
from rca.settings import Settings

SEOUL = ZoneInfo("Asia/Seoul")
NOW = datetime(2026, 11, 3, 11, 0, tzinfo=SEOUL)


def parsed(*words):
    parser = argparse.ArgumentParser()
    add_live_flags(parser)
    return parser.parse_args(words)


@pytest.mark.parametrize(
    "text",
    [
        "9:20",
        " 09:20:00 ",
        "2026-11-03 9:20",
        "2026-11-03t09:20",
        "2026-11-03T00:20Z",
        "2026-11-03 01:20+01:00",
        "100m ago",
        "100 minutes ago",
    ],
)
def test_a_time_is_local_unless_it_says_otherwise(text):
    assert parse_time(text, NOW, SEOUL) == datetime(2026, 11, 3, 0, 20, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("11:01", "in the future"),
        ("2026-11-02", "write it as"),
        ("25:00", "write it as"),
        ("2 months ago", "write it as"),
        ("99999999999d ago", "write it as"),
        ("0001-01-01 00:10Z", "write it as"),
    ],
)
def test_a_time_that_cannot_be_used_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        parse_time(text, NOW, SEOUL)


def test_an_hour_that_happened_twice_needs_its_offset():
    with pytest.raises(InputError, match="clocks changed"):
        parse_time("2026-10-25 02:30", NOW, ZoneInfo("Europe/Berlin"))


def test_the_window_is_printed(capsys):
    document = typed_incident(parsed("--pod", "p", "--at", "2026-01-02 10:20"), Settings(), SEOUL)
    assert document.target.pod == "p"
    window = "2026-01-02 09:50:00 to 2026-01-02 10:30:00 KST (UTC+0900)"
    assert capsys.readouterr().err == f"Reading {window}\n"


def test_only_a_flag_asks_for_the_live_sources():
    assert not wants_live(parsed("--minutes-before", "5"))
    for words in (["--live"], ["--prometheus-url", "http://p"], ["-n", "storage"]):
        assert wants_live(parsed(*words))
