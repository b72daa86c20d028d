"""What is wrong with the server itself, for `/healthz` and for the top of every page."""

from typing import Literal

from pydantic import Field

from rca.runs.data_folder import damaged_files
from rca.server.parts import Parts
from rca.state import Model


class Health(Model):
    status: Literal["ok"] = "ok"
    temporal: Literal["up", "down"]
    workers: Literal["up", "down"]
    storage: Literal["ok", "damaged", "failing"] = Field(
        description="`damaged`: a database was set aside. `failing`: results cannot be saved"
    )

    @classmethod
    def of(cls, parts: Parts) -> "Health":
        damaged = damaged_files(parts.settings.data_dir)
        return cls(
            temporal="up" if parts.link.up else "down",
            workers="up" if parts.link.up and parts.link.workers else "down",
            storage="failing" if parts.results.failure else "damaged" if damaged else "ok",
        )


def troubles(parts: Parts) -> list[str]:
    """In sentences that say what to do. They name files, so `/healthz` does not give them."""
    found = []
    if not parts.link.up:
        found.append(
            "Temporal cannot be reached. Investigations are paused, "
            "and new alerts are answered 503, until it is back."
        )
    elif not parts.link.workers:
        found.append("No worker is running. Investigations wait until `rca worker` starts.")
    if failure := parts.results.failure:
        found.append(f"Results cannot be saved, and wait in Temporal until they can: {failure}")
    for path in damaged_files(parts.settings.data_dir):
        found.append(
            f"A damaged database was set aside as {path}. "
            "Restore it from a backup, or delete it to accept the loss."
        )
    return found
