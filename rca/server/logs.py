"""Logs of the long-running commands: one JSON object a line, on standard error."""

import json
import logging
from datetime import UTC, datetime

from rca.secrets import redact_object

_BUILT_IN = {*vars(logging.makeLogRecord({})), "message", "color_message"}


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **{key: value for key, value in vars(record).items() if key not in _BUILT_IN},
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(redact_object(line), default=str, ensure_ascii=False)


def configure_logs() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    # The libraries stay at WARNING: at INFO httpx logs each address, and Slack's is a secret.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("rca.notices").handlers.clear()  # they are lines of this log here
    for ours in ("rca", "activities", "worker"):
        logging.getLogger(ours).setLevel(logging.INFO)
