from tests.objects.faults import fault, harmless
from tests.objects.shop import ago


def add_cronjob(shop, starts, schedule="*/5 * * * *", **spec):
    """With a Job that took 20 seconds for each of `starts`, which are seconds ago."""
    status = {"lastScheduleTime": ago(min(starts))}
    cronjob = shop.add("cronjobs", "backup", spec={"schedule": schedule, **spec}, status=status)
    for age in starts:
        done = {"type": "Complete", "status": "True", "lastTransitionTime": ago(age - 20)}
        status = {"conditions": [done], "completionTime": ago(age - 20)}
        shop.add("jobs", f"backup-{age}", age=age, owner=("CronJob", "backup"), status=status)
    return cronjob


def still_running(shop, age):
    shop.get("jobs", f"backup-{age}")["status"] = {"active": 1}


@harmless()
def cronjob_on_time(shop):
    add_cronjob(shop, [700, 400, 100])


@harmless()
def cronjob_outside_its_hours(shop):
    add_cronjob(shop, [8100, 7800, 7500], "*/5 6-9 * * 1-5")  # it is noon


@harmless()
def cronjob_between_bursts(shop):
    add_cronjob(shop, [1800, 1740, 1680], "30-32 * * * *")


@fault("suspended_cronjob", "backup")
def cronjob_just_suspended(shop):
    cronjob = add_cronjob(shop, [1500, 1200, 900], suspend=True)
    cronjob["metadata"]["managedFields"] = [{"time": ago(800)}]


@harmless()
def cronjob_kept_to_be_run_by_hand(shop):
    add_cronjob(shop, [50000], suspend=True)


@fault("stuck_job", "backup")
def job_never_ends(shop):
    add_cronjob(shop, [1500, 1200, 900], concurrencyPolicy="Forbid")
    still_running(shop, 900)


@harmless()
def job_has_just_begun(shop):
    add_cronjob(shop, [630, 330, 30])
    still_running(shop, 30)


@harmless()
def first_job_has_nothing_to_be_compared_with(shop):
    add_cronjob(shop, [3000], "0 3 * * *")
    still_running(shop, 3000)


@harmless()
def cronjob_edited_outside_its_hours(shop):
    cronjob_outside_its_hours(shop)
    shop.get("cronjobs", "backup")["metadata"]["managedFields"] = [{"time": ago(2000)}]
