"""CronJobs that no longer start their Jobs, and Jobs that do not end."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from rca.detect.objects.inspection import Inspection
from rca.kube.finding import Finding
from rca.kube.resources import Resource, Workload

_ANY_ZONE = timedelta(hours=14)  # the furthest that a time zone is from UTC


def check(cluster: Inspection) -> Iterator[Finding]:
    for cronjob in cluster.all("cronjobs").values():
        workload = cluster.workloads[cronjob.namespace, cronjob.name]
        dated = (job for job in workload.children if job.created)
        jobs = sorted(dated, key=lambda job: -cluster.age(job.created))
        ages = [cluster.age(job.created) for job in jobs]
        period = max((older - newer for older, newer in pairwise(ages)), default=0)
        last = cronjob.time("status.lastScheduleTime")
        # With concurrencyPolicy Forbid, a long run rightly holds up the next.
        running = any(job.number("status.active") for job in jobs)
        if stuck := next((job for job in jobs if _overruns(cluster, job, jobs, period)), None):
            summary = (
                f"Job {stuck.name} has been running for {cluster.age(stuck.created):.0f} s, "
                "far longer than earlier runs"
            )
            yield workload.shows("job_overrunning", summary, time=stuck.created, job=stuck.name)
        elif cronjob.get("spec.suspend"):
            yield _suspended(cluster, cronjob, workload)
        elif last and period and not running and _is_overdue(cluster, cronjob, last, period):
            summary = (
                f"CronJob {cronjob.name} ran every {period:.0f} s, "
                f"and has started no Job for {cluster.age(last):.0f} s"
            )
            since = max(last, cronjob.changed or last)
            yield workload.shows("cronjob_overdue", summary, time=since)
        elif jobs:
            summary = f"CronJob {cronjob.name} starts its Jobs on time"
            yield workload.shows("cronjob_overdue", summary, standing="normal")


def _suspended(cluster: Inspection, cronjob: Resource, workload: Workload) -> Finding:
    """Many CronJobs are kept suspended on purpose, to be run by hand."""
    lately = cluster.age(cronjob.changed) < cluster.recent
    asked = workload.entity.key in cluster.graph.target
    return workload.shows(
        "cronjob_suspended",
        f"CronJob {cronjob.name} is suspended",
        time=cronjob.changed,
        standing="abnormal" if lately or asked else "context",
    )


def _is_overdue(cluster: Inspection, cronjob: Resource, last: datetime, period: float) -> bool:
    """It has missed a run that is due, or an edit of its schedule has stopped it."""
    if cluster.age(last) <= cluster.catalog.thresholds["overdue_job"] * period:
        return False
    from croniter import croniter  # few CronJobs get this far, so the rest are spared the import

    schedule, zone = cronjob.text("spec.schedule"), cronjob.text("spec.timeZone")
    # With no timeZone, hours and days are those of the controller's clock, which we cannot see.
    slack = timedelta() if zone or schedule.split()[1:] == ["*"] * 4 else _ANY_ZONE
    edited = cluster.age(cronjob.changed) < cluster.age(last)
    try:
        local = last.astimezone(ZoneInfo(zone or "UTC"))
        if edited and not croniter.match(schedule, local):
            return True
        due = croniter(schedule, local + slack).get_next(datetime)
    except (ValueError, OSError, ZoneInfoNotFoundError):
        return edited and len(schedule.split()) == 5  # such as the 31st of February
    return cluster.age(due + slack) > cluster.grace


def _overruns(cluster: Inspection, job: Resource, jobs: list[Resource], period: float) -> bool:
    """It is still running, well past the longest finished run and past the next start."""
    ended = [(other.time("status.completionTime"), other.created) for other in jobs]
    lengths = [(end - start).total_seconds() for end, start in ended if end and start]
    limit = (
        max(cluster.catalog.thresholds["overdue_job"] * max(lengths, default=0), period)
        + cluster.grace
    )
    return bool(lengths and job.number("status.active")) and cluster.age(job.created) > limit
