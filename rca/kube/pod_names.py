"""The workload behind a pod's name, where no object says who owns the pod."""

import re

_RANDOM = "[bcdfghjklmnpqrstvwxz2456789]"  # Kubernetes makes suffixes that cannot spell a word
_SUFFIX = re.compile(
    rf"-(?:(?=[a-z]*\d)[a-z\d]{{6,10}}|{_RANDOM}{{6,10}})-[a-z\d]{{5}}$"  # Deployment, CronJob
    rf"|-{_RANDOM}{{5}}$"  # DaemonSet, Job
    r"|-\d+$"  # StatefulSet, and a CronJob's Job
)


def without_suffix(pod: str) -> str:
    return _SUFFIX.sub("", pod)
