"""CronJobs that no longer start their Jobs, and Jobs that do not end."""

from collections.abc import Iterator
from itertools import pairwise

from rca.detect.objects.inspection import GRACE, Inspection
from rca.kube.finding import Finding
from rca.kube.resources import Resource, Workload

_OVERDUE = 2  # times the usual gap between runs, or their usual length


def check(cluster: Inspection) -> Iterator[Finding]:
    for cronjob in cluster.all("cronjobs").values():
        workload = cluster.workloads.get((cronjob.namespace, cronjob.name)) or Workload(cronjob)
        jobs = sorted(
            (job for job in workload.children if job.created), key=lambda j: -cluster.age(j.created)
        )
        starts = [cluster.age(job.created) for job in jobs]
        period = max([earlier - later for earlier, later in pairwise(starts)], default=0)
        idle = cluster.age(cronjob.time("status.lastScheduleTime") or cronjob.created)
        # A schedule such as "9-17 on weekdays" has long gaps, so only a steady one can be judged.
        steady = cronjob.text("spec.schedule").split()[1:] == ["*"] * 4
        changed = cluster.age(cronjob.changed) < idle + period
        overdue = bool(period) and (steady or changed) and idle > _OVERDUE * period
        if stuck := next((job for job in jobs if _overruns(cluster, job, jobs, period)), None):
            summary = f"Job {stuck.name} has been running for {cluster.age(stuck.created):.0f} s, far longer than earlier runs"
            yield workload.shows("job_overrunning", summary, time=stuck.created, job=stuck.name)
        elif cronjob.get("spec.suspend"):
            # Many CronJobs are kept suspended on purpose, to be run by hand.
            lately = cluster.age(cronjob.changed) < cluster.catalog.thresholds["recent"]
            asked = workload.entity.key in cluster.graph.target
            summary = f"CronJob {cronjob.name} is suspended"
            standing = "abnormal" if lately or asked else "context"
            yield workload.shows(
                "cronjob_suspended", summary, time=cronjob.changed, standing=standing
            )
        elif overdue:
            summary = f"CronJob {cronjob.name} ran every {period:.0f} s, and has started no Job for {idle:.0f} s"
            yield workload.shows("cronjob_overdue", summary, time=cronjob.changed)
        elif jobs:
            summary = f"CronJob {cronjob.name} starts its Jobs on time"
            yield workload.shows("cronjob_overdue", summary, standing="normal")


def _overruns(cluster: Inspection, job: Resource, jobs: list[Resource], period: float) -> bool:
    ended = [(j.time("status.completionTime"), j.created) for j in jobs]
    lengths = [(end - start).total_seconds() for end, start in ended if end and start]
    limit = max(_OVERDUE * max(lengths, default=0), period) + GRACE
    return bool(lengths and job.number("status.active")) and cluster.age(job.created) > limit
