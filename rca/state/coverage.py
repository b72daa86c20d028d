"""What was looked at, and what was not."""

from typing import Literal

from pydantic import AwareDatetime

from rca.state.base import Model


class SourceCoverage(Model):
    name: str
    status: Literal["ok", "partial", "failed"] = "ok"
    detail: str = ""
    # Knowledge helps to explain; only a source of evidence can vouch for the cluster's health.
    role: Literal["evidence", "knowledge"] = "evidence"


class Window(Model):
    start: AwareDatetime
    end: AwareDatetime


class Coverage(Model):
    sources: list[SourceCoverage] = []
    window: Window | None = None  # the time that the data spans
    on_target: bool = False  # the target itself was measured, at the time of the incident
    read: dict[str, int] = {}  # how many `objects`, `series` and `log lines`
    cut: list[str] = []  # what was left out to stay within a limit
    not_checked: list[str] = []
    notes: list[str] = []  # assumptions, such as the zone that bare times were read in

    def merged(self, other: "Coverage") -> "Coverage":
        """Both together. For a source that both name, `other` has the later word."""
        windows = [w for w in (self.window, other.window) if w]
        return Coverage(
            sources=list({s.name: s for s in (*self.sources, *other.sources)}.values()),
            window=Window(start=min(w.start for w in windows), end=max(w.end for w in windows))
            if windows
            else None,
            on_target=self.on_target or other.on_target,
            read={
                form: max(self.read.get(form, 0), other.read.get(form, 0))
                for form in self.read | other.read
            },
            cut=list(dict.fromkeys(self.cut + other.cut)),
            not_checked=list(dict.fromkeys(self.not_checked + other.not_checked)),
            notes=list(dict.fromkeys(self.notes + other.notes)),
        )

    @property
    def gaps(self) -> list[SourceCoverage]:
        """The sources of evidence that did not answer in full."""
        return [s for s in self.sources if s.role == "evidence" and s.status != "ok"]
