"""The formats that are read. To add one, write a module with a `Format` and list it here."""

from rca.sources.files.content import Content
from rca.sources.files.formats import (
    describe,
    event_table,
    grafana_csv,
    hubble,
    incidents,
    logs,
    mc_admin,
    objects,
    prometheus_reply,
    scrape,
    smartctl,
    traces,
    words,
)
from rca.sources.files.gathered import Format

# The first that recognises a file reads it, so the most particular come first.
FORMATS: tuple[Format, ...] = (
    logs.POD_LOG,
    incidents.FORMAT,
    traces.FORMAT,
    prometheus_reply.FORMAT,
    hubble.FORMAT,
    mc_admin.FORMAT,
    smartctl.FORMAT,
    describe.FORMAT,
    event_table.FORMAT,
    scrape.FORMAT,
    grafana_csv.FORMAT,
    logs.JSON_LOG,
    objects.FORMAT,
    incidents.PRESUMED,
    words.FORMAT,
    logs.STAMPED_LOG,
    logs.ANY_LOG,
)


def format_of(content: Content) -> Format | None:
    if logs.is_collectors_own(content):
        return None
    return next((format_ for format_ in FORMATS if format_.recognises(content)), None)
