"""The result on one screen, or on one line."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from zoneinfo import ZoneInfo

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from rca.report import history
from rca.report.notes import MODEL_COMMAND
from rca.report.text import excerpt, one_line, printable, sentence
from rca.report.view import Report
from rca.state import State
from rca.units import counted

HEIGHT = 22  # of 24 lines, one is the command that was typed and one the next prompt
WIDEST = 120
GUTTER = 12
COMMAND_LINES = 4
QUOTE = 150  # characters

_COLOURS = {
    "identified": "red",
    "inconclusive": "yellow",
    "no_fault_found": "green",
    "unfinished": "yellow",
}
_LEVELS = {"HIGH": "bold green", "MEDIUM": "bold yellow", "LOW": "bold red"}


@dataclass
class _Row:
    label: str
    text: Text
    rank: int  # when the screen is full, the highest rank gives up its lines first
    most: int = 2  # lines


def show(state: State, console: Console, folder: Path | None = None) -> None:
    """Print the cause, confidence and first action, then as much more as one screen holds."""
    report = Report(state)
    width = max(min(console.width, WIDEST), 2 * GUTTER)
    title = Text.assemble(
        (f" {report.headline} ", f"bold reverse {_COLOURS[report.outcome]}"),
        (f" {one_line(' · '.join(report.context))}", "dim"),
    )
    title.truncate(width, overflow="ellipsis")
    command = _command(report, console)
    page = Text(one_line(str(folder / "report.html"))) if folder else None
    footer = [_labelled(report.say("Report"), page)] if page else []
    fixed = [title, Text(), *command, Text(), *footer]
    room = HEIGHT - sum(_height(line, console) for line in fixed)

    answer, detail = list(_answer(report)), list(_detail(report))
    for row in (*answer, *detail):
        row.label = report.say(row.label)
    _share(room, [*answer, *detail], console, width)
    lines = [title, Text(), *_lay_out(answer, console, width), *command, Text()]
    for line in (*lines, *_lay_out(detail, console, width), *footer):
        # The terminal wraps a long command or path itself, so that it is copied as one line.
        console.print(line, soft_wrap=True)


def show_line(state: State, console: Console) -> None:
    console.print(_line(Report(state)), soft_wrap=True)


def show_list(states: Iterable[State], console: Console) -> None:
    """One line for each run, with when it began: in the `timezone` setting, or the machine's."""
    for state in states:
        began, name = state.workflow.started_at, state.options.timezone
        when = (
            f"{began.astimezone(ZoneInfo(name) if name else None):%Y-%m-%d %H:%M}" if began else ""
        )
        line = Text.assemble((f"{when:16}  ", "dim"), _line(Report(state)))
        if console.is_terminal:
            line.truncate(console.width, overflow="ellipsis")
        console.print(line, soft_wrap=True)


def _line(report: Report) -> Text:
    level = report.state.confidence.level
    mark = {
        "identified": (level, _LEVELS[level]),
        "inconclusive": ("unsure", "yellow"),
        "no_fault_found": ("no fault", "green"),
        "unfinished": (report.state.workflow.status, "red"),
    }[report.outcome]
    if report.confirmed:
        mark = ("confirmed", "bold green")
    return Text.assemble(
        (_padded(report.say(mark[0]), 10), mark[1]),
        (one_line(report.state.incident.id), "bold"),
        f"  {one_line(report.answer)}",
    )


def _answer(report: Report) -> Iterator[_Row]:
    confidence = report.state.confidence
    causes = [*zip(report.labels, report.statements, strict=True)]
    if report.corrected:
        causes = [("Cause", report.answer)]
    for number, (label, statement) in enumerate(causes):
        yield _Row(label, Text(one_line(statement), "bold"), rank=0 if number < 3 else 2, most=8)
    if report.confirmed and report.confirmed.fix:
        yield _Row("Fixed by", Text(one_line(report.confirmed.fix)), rank=1)
    if report.corrected:
        yield _Row("Had said", Text(one_line(" ".join(report.statements)), "dim"), rank=2, most=3)
        return
    for precedent in report.precedents:
        yield _Row("Seen before", Text(one_line(report.seen_before(precedent))), rank=1, most=4)
    if report.suspect:
        yield _Row("Best lead", Text(one_line(report.suspect.description)), rank=1)
    for quote in [quote for hypothesis in report.leading for quote in hypothesis.quotes][:2]:
        words = f" “{excerpt(quote.text, QUOTE)}”"
        yield _Row(
            "Model cites", Text.assemble((one_line(quote.evidence_id), "dim"), words), rank=2
        )
    if report.recovery:
        yield _Row("Over", Text(one_line(report.recovery), "green"), rank=1)
    if report.outcome != "unfinished" and not report.confirmed:
        reasons = one_line(" ".join(map(sentence, confidence.reason)))
        text = Text.assemble(
            (report.say(confidence.level), _LEVELS[confidence.level]), f"  {reasons}"
        )
        has_lead = any(hypothesis.behind for hypothesis in report.state.hypotheses)
        yield _Row("Confidence", text, rank=1, most=6 if has_lead else 2)
    if report.do_first:
        yield _Row("Do first", Text(one_line(report.do_first)), rank=0, most=3)


def _detail(report: Report) -> Iterator[_Row]:
    for warning in report.warnings:
        yield _Row("Warning", Text(one_line(warning), "yellow"), rank=2, most=3)
    if report.summary:
        label = "Model says" if report.state.rca.summary_author == "model" else "Summary"
        yield _Row(label, Text(one_line(report.summary)), rank=4, most=3)
    for passage in report.alert_runbooks:
        yield _Row("Runbook", Text(one_line(f"{passage.title} ({passage.source})")), rank=3)
    yield from _changes(report)
    for path in filter(None, map(report.path, [] if report.corrected else report.leading[:1])):
        yield _Row("Path", Text(one_line(path)), rank=4)
    for impact in filter(None, (report.state.impact.user_impact, report.reach.line)):
        yield _Row("Impact", Text(one_line(impact)), rank=3)
    first_log = next((item for item in report.key_evidence if item.type == "log"), None)
    for index, item in enumerate(report.key_evidence[:4]):
        text = Text.assemble((one_line(item.id), "dim"), f" {one_line(report.seen(item))}")
        rank = 5 if index < 2 else 7
        yield _Row("Evidence", text, rank=rank, most=3)
        if item is first_log and report.quoted(item):
            words = item.error or item.raw  # a stack trace ends with frames, not with why
            yield _Row("Evidence", Text(excerpt(words, QUOTE), "dim"), rank=rank, most=3)
    if report.outcome == "no_fault_found":
        yield from (_Row("Not checked", Text(one_line(gap)), rank=4) for gap in report.not_checked)
    elif not report.confirmed:
        yield from (_Row("Missing", Text(one_line(gap)), rank=6) for gap in report.missing[:3])
    for cut in report.state.coverage.cut:
        if cut.startswith("Namespaces"):  # a whole namespace may hold the answer
            yield _Row("Left out", Text(one_line(report.say(cut))), rank=3)
    if others := report.state.rca.also_seen:
        more = report.say(f"({len(others) - 1} more in the report)") if others[1:] else ""
        yield _Row("Also seen", Text(one_line(f"{others[0].description} {more}"), "dim"), rank=4)
    for remark in report.remarks:
        yield _Row("Note", Text(one_line(remark), "dim"), rank=4)


def _changes(report: Report) -> Iterator[_Row]:
    changes = history.by_bearing(report.state.changes)
    bearing = [change for change in changes if change.role != "unrelated"]
    for change in bearing[:2]:
        when = report.clock(change.time) if change.time else ""
        what = one_line(f"{when} {history.change_sentence(change)}")
        role = report.bearing(change)
        yield _Row("Changes", Text.assemble(what, (f" ({role})", "dim")), rank=3)
    if changes and not bearing:
        said = f"{counted(len(changes), 'change')} nearby, none tied to a fault."
        yield _Row("Changes", Text(report.say(said)), rank=4)


def _command(report: Report, console: Console) -> list[Text]:
    action = report.first_action
    if not action or not action.command:
        return []
    lines = [Text(line, "cyan") for line in printable(action.command).expandtabs().splitlines()]
    if action.author == "model":
        lines.insert(0, Text(report.say(MODEL_COMMAND), "yellow"))
    lines = [_labelled("", line) for line in lines]
    if sum(_height(line, console) for line in lines) > COMMAND_LINES:
        # Part of a command can do something that the whole would not.
        return [_labelled("", Text(report.say("The command is in the report."), "dim"))]
    return lines


def _share(room: int, rows: list[_Row], console: Console, width: int) -> None:
    """Fit the rows. Ranks to 2 are sure of a line, and those past 4 come whole or not at all."""
    ranked = sorted(rows, key=lambda row: row.rank)
    sure = min(room, sum(row.rank <= 2 for row in rows))
    for index, row in enumerate(ranked):
        promised = max(sure - index - 1, 0)
        wanted = len(_wrap(row, console, width))
        row.most = min(wanted, room - promised) if row.rank <= 4 or wanted <= room else 0
        room -= row.most


def _lay_out(rows: list[_Row], console: Console, width: int) -> Iterator[Text]:
    previous = ""
    for row in rows:
        for line in _wrap(row, console, width):
            yield _labelled("" if row.label == previous else row.label, line)
            previous = row.label


def _wrap(row: _Row, console: Console, width: int) -> list[Text]:
    width -= GUTTER
    lines = list(row.text[: 2 * width * (row.most + 1)].wrap(console, width, overflow="fold"))
    for line in lines:
        line.rstrip()
    if 0 < row.most < len(lines):
        lines[row.most - 1].truncate(width - 1)
        lines[row.most - 1].append("…")
    return lines[: row.most]


def _labelled(label: str, text: Text) -> Text:
    return Text.assemble((_padded(label, GUTTER), "dim"), text)


def _padded(label: str, width: int) -> str:
    """A Korean letter takes two cells."""
    return label + " " * max(width - cell_len(label), 1)


def _height(line: Text, console: Console) -> int:
    return max(-(-line.cell_len // console.width), 1)
