"""A site's folder of documents, with settings of its own."""

from pathlib import Path

from rca.knowledge.ingest.indexing import index
from rca.knowledge.search.hybrid import Searcher
from rca.settings import Settings
from rca.state import MetadataFilter
from rca.state.document import Document
from testbed.direct import investigate

LICENCE = """\
# Billing stops when its licence seat is lost

## Symptoms

The billing pods log `FLX-4412 seat lease revoked by the vendor daemon` and stop issuing invoices.

## Cause

A second host has checked out the only licence seat. This follows a failover.

## Diagnosis

1. List who holds the seat: `lmstat -a -c /etc/flex/billing.lic`

## Mitigation

1. Release the seat:

   ```sh
   $ lmremove billing-seat standby-host
   ```
2. Tell the finance team that invoices are late.
"""

OTHERS = {
    "dns.md": "# Names do not resolve\n\n## Symptoms\n\nLookups time out in every pod.\n",
    "backup.md": "# Tape backups\n\nThe robot changes cartridges each Sunday night.\n",
    "printer.md": "# Office printer\n\n## Symptoms\n\nPaper jams in tray two.\n\n"
    "## Fix\n\n- Open the lid.\n",
}


class Site:
    def __init__(self, home, **knowledge):
        self.folder = home / "docs"
        self.folder.mkdir(exist_ok=True)
        self.settings = Settings.model_validate({"data_dir": home / "data", "knowledge": knowledge})

    def write(self, files):
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def index(self, files=(), **options):
        self.write(dict(files))
        return index(self.settings, [self.folder], **options)

    def search(self, query, halves="both", limit=20, **only):
        return Searcher(self.settings).search([query], MetadataFilter(**only), limit, halves)

    def found(self, query, **options):
        """The names of the files that match, best first."""
        (hits,) = self.search(query, **options).hits
        return list(dict.fromkeys(Path(hit.passage.source).name for hit in hits))

    def investigate(self, source):
        return investigate(source, self.settings)


def incident(*lines, id="INC-1", pod="billing-0", **more):
    logs = [
        {"type": "log", "entity": pod, "timestamp": f"2026-03-01T10:0{n}:00Z", "raw": line}
        for n, line in enumerate(lines)
    ]
    return Document.model_validate(
        {
            "incident": {"id": id, "timestamp": "2026-03-01T10:09:00Z"},
            "target": {"namespace": "finance", "pod": pod},
            "logs": logs,
        }
        | more
    )
