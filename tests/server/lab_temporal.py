"""A Temporal server on the lab's network, outside its pods.

With `temporal-server` and `temporal-sql-tool` on PATH it is the real server on PostgreSQL, set up
by the scripts that Compose runs. No package has those two; docs/going-live.md says how to build
them. Without them it is the dev server.
"""

import json
import os
import shlex
import shutil
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rca.runs.embedded import find_program
from testbed.command import ROOT

HOST = "192.0.2.254"
SHIPPED = ROOT / "deploy" / "compose"


@contextmanager
def temporal_in(lab):
    """Yields its address."""
    program = Path(find_program())
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))

        def start(*command):
            line = f"cd {folder}; {shlex.join(map(str, command))} >>log 2>&1 & echo $!"
            stack.callback(lab.run, "sh", "-c", f"kill -QUIT {lab.run('sh', '-c', line)}")

        path = f"PATH={program.parent}:{os.environ['PATH']}"
        if shutil.which("temporal-server"):
            _start_on_postgresql(lab, folder, start, path)
        else:
            # Its services call each other on loopback, whatever address it is given.
            start(program, "server", "start-dev", "--headless", "--ip=0.0.0.0")
        lab.run(
            "env", path, f"TEMPORAL_ADDRESS={HOST}:7233", "sh", SHIPPED / "temporal-namespace.sh"
        )
        yield f"{HOST}:7233"


def _start_on_postgresql(lab, folder, start, path):
    shutil.chown(folder, "postgres")
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    as_postgres = ("setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups")
    lab.run(*as_postgres, programs / "initdb", "--no-sync", "--username=temporal", folder / "db")
    start(*as_postgres, programs / "postgres", "-D", folder / "db", "-k", folder)
    lab.run("sh", "-c", f"until {programs}/pg_isready --host 127.0.0.1; do sleep 0.2; done")
    account = ("SQL_HOST=127.0.0.1", "SQL_PORT=5432", "SQL_USER=temporal", "SQL_PASSWORD=any")
    for _ in range(2):  # Compose runs it at each start
        lab.run("env", path, *account, "sh", SHIPPED / "temporal-schema.sh")

    def store(name):
        where = {"connectAddr": "127.0.0.1:5432", "connectProtocol": "tcp", "maxConns": 10}
        return {
            "sql": {"pluginName": "postgres12", "databaseName": name, "user": "temporal"} | where
        }

    ports = {"frontend": 7233, "history": 7234, "matching": 7235, "worker": 7239}
    cluster = {"enabled": True, "initialFailoverVersion": 1, "rpcAddress": f"{HOST}:7233"}
    config = {
        "log": {"stdout": True, "level": "warn"},
        "persistence": {
            "numHistoryShards": 4,
            "defaultStore": "main",
            "visibilityStore": "visibility",
            "datastores": {"main": store("temporal"), "visibility": store("temporal_visibility")},
        },
        "global": {"membership": {"broadcastAddress": HOST}},
        "services": {
            name: {"rpc": {"grpcPort": port, "membershipPort": port - 300, "bindOnIP": HOST}}
            for name, port in ports.items()
        },
        "clusterMetadata": {
            "failoverVersionIncrement": 10,
            "masterClusterName": "active",
            "currentClusterName": "active",
            "clusterInformation": {"active": cluster},
        },
        "dynamicConfigClient": {"filepath": str(SHIPPED / "temporal.yaml"), "pollInterval": "60s"},
    }
    (folder / "lab.yaml").write_text(json.dumps(config))
    start(shutil.which("temporal-server"), "--config=.", "--env=lab", "--allow-no-auth", "start")
