"""What makes two runs the same run."""

import hashlib
import json
import os
import socket
from pathlib import Path

from pydantic import SecretStr

from rca import __version__
from rca.runs.request import Revision
from rca.runs.workers import Input
from rca.settings import Settings
from rca.state import Options


def run_digest(
    held: Input, options: Options, settings: Settings, revision: Revision | None = None
) -> str:
    """Equal for the same input and settings on this host."""
    parts = (
        *(__version__, socket.gethostname(), held.document.model_dump_json(), _stamps(held.path)),
        *(options.model_dump(), settings.model_dump(exclude={"temporal": {"concurrency"}})),
        *(os.environ.get(name) for name in ("KUBECONFIG", "OPENAI_BASE_URL")),
        *([revision.model_dump_json()] if revision else []),
    )
    return hashlib.sha256(json.dumps(parts, default=_plain).encode()).hexdigest()[:12]


def _plain(value: object) -> str:
    """Secrets count: a header may be all that tells two tenants apart."""
    return value.get_secret_value() if isinstance(value, SecretStr) else str(value)


def _stamps(path: Path | None) -> list[tuple[str, int, int]]:
    """The name, size and time of each file, which tell a changed snapshot from the same one."""
    if not path:
        return []
    inside = (Path(folder, name) for folder, _, files in os.walk(path) for name in files)
    stats = ((file, file.stat()) for file in (path, *inside) if file.is_file())
    return sorted((str(file.absolute()), stat.st_size, stat.st_mtime_ns) for file, stat in stats)
