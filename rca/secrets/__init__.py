"""The one place that removes secrets. What explains a fault stays: names, ids, digests, errors."""

from rca.secrets.known import known_secrets, scrubber
from rca.secrets.objects import redact_object, redacted
from rca.secrets.text import redact
from rca.secrets.values import MASK

__all__ = ["MASK", "known_secrets", "redact", "redact_object", "redacted", "scrubber"]
