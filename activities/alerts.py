"""From alerts or a posted incident to the request for an investigation."""

from temporalio import activity

from rca.catalog import Catalog
from rca.inputs.alerts import to_document
from rca.runs.request import Request, options_from
from rca.server import contract
from rca.settings import Settings


class Alerts:
    """Runs on the workers, for it is their settings that name the model."""

    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self._settings = settings

    @activity.defn(name=contract.PREPARE)
    async def prepare(self, subject: contract.Subject) -> Request:
        document = subject.document
        if document is None:
            document = to_document(subject.alerts)
            document.incident.id = subject.id  # the same for each run, whichever alert leads
        return Request(document=document, options=options_from(self._settings, live=subject.live))
