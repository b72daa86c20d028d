"""What real controllers leave behind, read with the record and without it."""

import time

from rca.runs.changes import changes_in
from rca.settings import Settings
from rca.sources.history.watching import remembering
from rca.state import Target


def test_each_edit_is_listed_once_and_its_way_back_works(lab, tmp_path):
    settings = Settings(data_dir=tmp_path, sources={"kubernetes": {"kubeconfig": lab.reader}})
    unrecorded = settings.model_copy(deep=True)
    unrecorded.sources.kubernetes.history.enabled = False
    with remembering(settings.sources.kubernetes), lab.deploy("store") as site:

        def do(*arguments):
            time.sleep(6)  # the API's times cannot tell closer steps from the parts of one
            lab.kubectl("-n", site, *arguments)
            lab.kubectl("-n", site, "rollout", "status", "deployment/store")

        def value(name, path):
            return lab.kubectl("-n", site, "get", name, f"-o=jsonpath={{{path}}}")

        do("set", "env", "deployment/store", "MODE=slow")
        do("rollout", "undo", "deployment/store")
        do("scale", "deployment/store", "--replicas=2")
        lab.kubectl(
            "-n",
            site,
            "patch",
            "service/store",
            "-p",
            '{"spec":{"ports":[{"port":8080,"targetPort":9}]}}',
        )
        time.sleep(1)
        recorded, rebuilt = (
            [c for c in changes_in(s, Target(namespace=site), 3600).changes if c.namespace == site]
            for s in (settings, unrecorded)
        )
        assert [change.summary for change in recorded] == [
            "MODE=slow was added to store",
            "a rollback removed MODE from store",
            "store was scaled from 1 to 2 replicas",
            "the targetPort of Service store was changed from 8080 to 9",
        ]
        assert {(c.summary, c.undo) for c in rebuilt} == {(c.summary, c.undo) for c in recorded}
        for change in recorded[2:]:
            lab.run("sh", "-c", change.undo)
        assert value("deployment/store", ".spec.replicas") == "1"
        assert value("service/store", ".spec.ports[0].targetPort") == "8080"
