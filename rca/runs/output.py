"""A result as files: `state.json`, `report.md` and `report.html`."""

import shutil
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from rca.errors import RcaError
from rca.report import html, markdown
from rca.runs.locks import locked
from rca.state import State
from rca.state.document import safe_name


def write_result(state: State, out: Path, data_dir: Path) -> Path:
    """Write `out/<incident id>/`, moving what was there to `earlier/<its time>/`."""
    folder = out / safe_name(state.incident.id)
    texts = {  # state.json last: whoever finds it finds the reports too
        "report.md": markdown.render(state),
        "report.html": html.render(state),
        "state.json": state.model_dump_json(indent=2) + "\n",
    }
    return write_files(texts, folder, data_dir)


def write_files(texts: dict[str, str], folder: Path, data_dir: Path) -> Path:
    """All of them or none, by name, keeping those that they replace."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with locked(data_dir / "output.lock"):
            _write(texts, folder)
    except OSError as error:
        with suppress(OSError):
            folder.rmdir()  # only if nothing is in it
        raise RcaError(f"cannot write {folder}: {error.strerror}") from error
    return folder


def _write(texts: dict[str, str], folder: Path) -> None:
    # Nothing takes its real name until all is on disk, so a full disk leaves no half of a result.
    partial = folder / ".partial"
    partial.mkdir(exist_ok=True)
    try:
        for name, text in texts.items():
            (partial / f"{name}.tmp").touch(0o600)
            (partial / f"{name}.tmp").write_text(text, "utf-8")
        _set_aside([folder / name for name in reversed(texts) if (folder / name).exists()])
        for name in texts:
            (partial / f"{name}.tmp").replace(folder / name)
    finally:
        shutil.rmtree(partial)


def _set_aside(files: list[Path]) -> None:
    if not files:
        return
    stamp = f"{datetime.fromtimestamp(files[0].stat().st_mtime, UTC):%Y%m%dT%H%M%SZ}"
    places = (files[0].parent / "earlier" / (f"{stamp}-{n}" if n > 1 else stamp) for n in count(1))
    place = next(place for place in places if not place.exists())
    place.mkdir(parents=True)
    for file in files:
        file.rename(place / file.name)
