"""Drives that DirectPV reports as lost or in error."""

from collections.abc import Iterator

from rca.detect.objects.inspection import Inspection
from rca.kube.directpv import drives_by_id
from rca.kube.finding import Finding

_ERRORS = ("MountError", "MultipleMatches", "IOError", "RelabelError")


def check(cluster: Inspection) -> Iterator[Finding]:
    drives = drives_by_id(cluster)
    for resource in cluster.all("directpvdrives").values():
        if not (drive := drives.get(resource.name)):
            continue
        status = resource.text("status.status")
        errors = [c for kind in _ERRORS if (c := resource.condition(kind)).text("status") == "True"]
        summary = f"DirectPV reports drive {drive.label} as {status}"
        if status == "Lost":
            yield resource.finding("directpv_drive_lost", drive, summary, drive_id=resource.name)
        elif status == "Error":
            yield resource.finding(
                "directpv_drive_error",
                drive,
                summary + "".join(f", with {error.text('type')}" for error in errors),
                raw="; ".join(error.text("message") for error in errors),
                time=errors[0].time("lastTransitionTime") if errors else None,
                drive_id=resource.name,
            )
