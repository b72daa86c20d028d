"""From the paths on a command line, and the question put to them, to the inputs of runs."""

import re
import shutil
import sys
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from rca.cli.live_flags import parse_time
from rca.errors import InputError
from rca.runs.workers import Input
from rca.sources.files.formats import words
from rca.sources.files.question import Question, target_of
from rca.sources.files.reading import holds_data, read_input, read_together
from rca.sources.files.snapshot import capture_time
from rca.sources.files.times import TIME, Clock

STANDARD_INPUT = "standard input"


class Paths(ExitStack):
    """Runs read their files several times, so what comes through a pipe is kept until they end."""

    def __init__(
        self, zone: str, about: str | None = None, at: str | None = None, text: str | None = None
    ) -> None:
        super().__init__()
        self._zone = zone
        self._about = None if about is None else target_of(about)
        self._at = at
        self._text = text

    def inputs(self, names: list[str]) -> list[Input]:
        """The incidents in one path, or the one incident that several make together."""
        paths = [self.path(name) for name in names]
        try:
            question = self._question(paths)
            if len(paths) > 1:
                return [Input(read_together(paths, self._zone, question), paths[0])]
            documents = read_input(paths[0], self._zone, question)
        except InputError as error:
            raise InputError(re.sub(rf"\S*/(?={STANDARD_INPUT})", "", str(error))) from None
        path = paths[0] if holds_data(paths[0], documents[0]) else None
        return [Input(document, path) for document in documents]

    def path(self, name: str) -> Path:
        if not name:  # an unset shell variable; as a path it would mean this whole folder
            raise InputError("an empty PATH was given")
        if name != "-" and not Path(name).is_fifo():
            return Path(name)
        kept = Path(self.enter_context(TemporaryDirectory(prefix="rca-")), STANDARD_INPUT)
        pipe = nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb")  # noqa: SIM115
        with pipe as given, kept.open("wb") as file:
            shutil.copyfileobj(given, file)
        return kept

    def _question(self, paths: list[Path]) -> Question:
        question = Question(self._about)
        if self._at:
            question = replace(question, at=self._time(self._at, paths))
        if self._text is not None:
            told = words.to_document(self._text, "--text", datetime.now(UTC), self._zone)
            if told.incident.timestamp and (captured := capture_time(paths, self._zone)):
                told = words.to_document(self._text, "--text", captured, self._zone)
            question = replace(question, words=told)
        return question

    def _time(self, text: str, paths: list[Path]) -> datetime:
        """A time of day is on the day of the capture, and "15m ago" counts back from it."""
        clock = Clock(self._zone)
        if TIME.fullmatch(text.strip()) or text.strip().replace(".", "").isdigit():
            try:
                if moment := clock.read(text):
                    return moment
            except ValueError as error:
                raise InputError(f"--at {text}: {error}") from None
        now = capture_time(paths, self._zone) or datetime.now(UTC)
        return parse_time(text, now.astimezone(clock.zone), clock.zone)
