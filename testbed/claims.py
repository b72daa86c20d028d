"""What must be true of any report: its text, its charts and its state agree with each other.

Each check yields what it finds wrong.
"""

import io
import re
from collections import Counter
from datetime import UTC, datetime
from html import unescape
from math import isclose

from rich.console import Console

from rca.catalog import load_catalog
from rca.reason.checks import can_go_first
from rca.report import html, markdown, postmortem, terminal
from rca.report.localized import localized, translator_for
from rca.report.text import ID
from rca.units import quantity

_NEVER = datetime.max.replace(tzinfo=UTC)
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_BOTH_FORMS = re.compile(r"이\(가\)|은\(는\)|을\(를\)|과\(와\)|\(으\)로|\(이\)")


def sentences(state):
    found = []
    localized(state, lambda text: found.append(text) or text)
    return list(dict.fromkeys(filter(None, found)))


def the_first_action_can_be_pasted(state):
    first = state.actions[0]
    if first.type != "verification" or (first.command and not can_go_first(first)):
        yield f"{first.action} {first.command}"
    if state.rca.verdict == "identified" and not first.command:
        yield f"no command: {first.action}"


def no_remedy_is_advised_on_a_guess(state):
    if state.confidence.level == "LOW":
        remedies = (a.action for a in state.actions if a.type == "mitigation")
        yield from (text for text in remedies if not text.startswith("Do not "))


def nothing_is_called_healthy_that_is_not(state):
    by_id, impact = {item.id: item for item in state.evidence}, state.impact
    if state.rca.verdict != "no_fault_found" and "healthy" in impact.service:
        yield f"the service is healthy, but the verdict is {state.rca.verdict}"
    for claims, standing in ((impact.healthy, "normal"), (impact.affected, "abnormal")):
        for claim in claims:
            cited = [by_id[id_] for id_ in claim.evidence_ids]
            if not cited or any(
                item.standing != standing or item.apart == "place" for item in cited
            ):
                yield claim.description


def erasure_sets_agree_with_what_they_cite(state):
    by_id = {item.id: item for item in state.evidence}
    for found in state.impact.erasure_sets:
        counted = found.online if found.reported_online is None else found.reported_online
        if by_id[found.evidence_ids[0]].value != counted:
            yield f"{found.name}: {found.online} online"
    drives = [e.name for e in state.topology.entities if e.kind == "drive"]
    yield from (name for name in drives if "unnamed" in name)


def a_caption_describes_its_chart(state):
    """The shaded part of it. An item that a person gave keeps their value, such as a counter's."""
    for item in state.evidence:
        if not (item.abnormal and item.series and item.timestamp):
            continue
        start, end = item.timestamp.timestamp(), (item.last_seen or _NEVER).timestamp()
        if drawn := [value for time, value in item.series.trace if start - 1 <= time <= end + 1]:
            low, high, peak = min(drawn), max(drawn), item.series.peak
            slack = 0.005 * max(abs(low), abs(high))
            if not item.given and not low - slack <= float(item.value or 0) <= high + slack:
                yield f"{item.summary} is drawn from {low} to {high}"
            if peak is not None and not any(isclose(peak, v, rel_tol=0.005) for v in (low, high)):
                yield f"{item.summary} peaks at {peak}, but is drawn from {low} to {high}"
        if re.search(r"\d\.\d+ offline", item.summary):
            yield item.summary


def up_to_is_a_peak(state):
    peaks = {
        quantity(i.series.peak or 0, i.unit) for i in state.evidence if i.series and i.abnormal
    }
    for said in re.findall(r"(?:up|down) to ([^)]+)\)", state.impact.user_impact):
        if said not in peaks:
            yield f"up to {said}, where the peaks are {peaks}"


def summary_lines_agree_with_the_page(state):
    major = sum(symptom.severity != "LOW" for symptom in state.symptoms)
    for reason in state.confidence.reason:
        if "nothing was abnormal" in reason.lower() and any(i.abnormal for i in state.evidence):
            yield reason
        if (counted := re.search(r" of (\d+) (major )?symptom", reason)) and int(
            counted[1]
        ) != major:
            yield reason


def a_line_is_whole_or_says_that_it_is_not(state):
    for item in state.logs:
        whole = " ".join(item.raw.split())
        for text in (item.summary, *(s.description for s in state.symptoms)):
            ending = " ".join(text.split())[-60:]
            if (
                len(text) > 150
                and re.search(re.escape(ending) + r"\w", whole)
                and ending[-1].isalnum()
            ):
                yield text


def the_ticket_can_be_checked(state):
    ticket = markdown.render(state)
    rows = dict(re.findall(r"^\| (EV-\d+) \|.* \| (.*) \|$", ticket, re.MULTILINE))
    known = {item.id for item in state.evidence}
    yield from (f"{id_} is not listed" for id_ in known & set(ID.findall(ticket)) - rows.keys())
    signals = load_catalog().signals.keys() - {item.name for item in state.metrics if item.given}
    yield from (f"from {s}" for s in rows.values() if s.split(", ")[-1].strip("`") in signals)


def every_format_gives_the_same_answer(state):
    page, screen = html.render(state), io.StringIO()
    terminal.show(state, Console(file=screen, width=80))
    if dangling := {*re.findall('href="#([^"]*)', page)} - {*re.findall(' id="([^"]*)', page)}:
        yield f"links to {dangling}"
    command = " ".join(state.actions[0].command.split())
    shown = {"page": unescape(page), "ticket": markdown.render(state), "screen": screen.getvalue()}
    for name, text in shown.items():
        if command not in " ".join(text.split()) and "command is in the report" not in text:
            yield f"the {name} lacks {command}"
    if "## Summary" not in postmortem.render(state):
        yield "the postmortem has no summary"


def korean_says_the_same(state):
    """Every sentence is translated, and keeps its figures and ids."""
    say = translator_for(state, "ko")
    for english in sentences(state):
        korean, left = say.attempt(english)
        lost = Counter(_FIGURE.findall(english)).keys() - Counter(_FIGURE.findall(korean)).keys()
        cut_short = "…." in english  # half of a clause fits no phrase
        if (left and not cut_short) or lost or _BOTH_FORMS.search(korean):
            yield f"{english} -> {korean}"


CHECKS = (
    the_first_action_can_be_pasted,
    no_remedy_is_advised_on_a_guess,
    nothing_is_called_healthy_that_is_not,
    erasure_sets_agree_with_what_they_cite,
    a_caption_describes_its_chart,
    up_to_is_a_peak,
    summary_lines_agree_with_the_page,
    a_line_is_whole_or_says_that_it_is_not,
    the_ticket_can_be_checked,
    every_format_gives_the_same_answer,
    korean_says_the_same,
)


def untruths(state):
    return [f"{check.__name__}: {found}" for check in CHECKS for found in check(state)]
