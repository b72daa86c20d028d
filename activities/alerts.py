"""From alerts or a posted incident to the request for an investigation."""

from temporalio import activity

from rca.catalog import Catalog
from rca.runs import alert_contract as contract
from rca.runs.request import Request, options_from
from rca.settings import Settings
from rca.sources.files.alerts import to_document


class Alerts:
    """Runs on the workers, for it is their settings that name the model and the sources."""

    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self._settings = settings

    @activity.defn(name=contract.PREPARE)
    async def prepare(self, subject: contract.Subject) -> Request:
        document = subject.document
        if document is None:
            document = to_document(subject.alerts)
            document.incident.id = subject.id  # the same for each run, whichever alert leads
        # Nobody asked for `--live` here, so having no source is not a source that failed.
        sources = self._settings.sources
        has_source = sources.kubernetes.in_use or sources.prometheus.url or sources.opensearch.url
        options = options_from(self._settings, live=subject.live and bool(has_source))
        return Request(document=document, options=options)
