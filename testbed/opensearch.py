"""A real OpenSearch with its k-NN plugin, started once for the whole test run."""

import os
import pwd
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from filelock import FileLock
from platformdirs import user_cache_path

from testbed.programs import missing, need
from testbed.servers import answers, free_port, running

VERSION = "3.5.0"
PLUGIN = f"org.opensearch.plugin:opensearch-knn:{VERSION}.0"

# A short-lived server spends more on the optimising compiler than it gains.
QUICK_START = "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1 -XX:-AlwaysPreTouch"
# Modules that only lengthen the start.
UNUSED = ("ingest-*", "geo", "percolator", "rank-eval", "lang-expression", "lang-mustache")


@pytest.fixture(scope="session")
def opensearch():
    """The server's address. Tests share it, so each uses index names of its own."""
    with opensearch_server() as url:
        yield url


@contextmanager
def opensearch_server(java_options=QUICK_START):
    prefix, plugin = installed()
    # Not under pytest's folder, which only its owner may enter.
    with tempfile.TemporaryDirectory(prefix="rca-opensearch-") as folder:
        root, port = Path(folder), free_port()
        home = _lay_out(prefix, plugin, root)
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": free_port(),
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        environment = {
            "PATH": os.environ["PATH"],
            "OPENSEARCH_JAVA_HOME": str(root / "prefix/lib/jvm"),
            "OPENSEARCH_JAVA_OPTS": java_options,
            "OPENSEARCH_TMPDIR": str(home / "tmp"),
        }
        command = [home / "bin/opensearch", *(f"-E{k}={v}" for k, v in settings.items())]
        url = f"http://127.0.0.1:{port}"
        with running(
            command,
            root / "server.log",
            lambda: answers(f"{url}/_cluster/health?wait_for_status=yellow&timeout=1s"),
            env=environment,
            cwd=home,
            **_unprivileged(root),
        ):
            yield url


def installed():
    """The server's prefix and its plugin, fetched if need be."""
    return need(f"opensearch={VERSION}"), _plugin()


def _plugin():
    """The plugin's archive, which Maven fetches into the cache on first use."""
    folder = user_cache_path("rca-agent", ensure_exists=True) / "opensearch-plugins"
    archive = folder / f"opensearch-knn-{VERSION}.0.zip"
    with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        if not archive.exists():
            fetch = ["-B", "-q", "dependency:copy", f"-Dartifact={PLUGIN}:zip"]
            fetch.append(f"-DoutputDirectory={scratch}")
            if not shutil.which("mvn"):
                missing("OpenSearch's k-NN plugin is fetched with Maven, and mvn is not on PATH")
            done = subprocess.run(["mvn", *fetch], cwd=scratch, capture_output=True, text=True)
            if done.returncode:
                missing(f"cannot fetch {PLUGIN}: {' '.join(done.stdout.splitlines()[:1])}")
            folder.mkdir(exist_ok=True)
            Path(scratch, archive.name).replace(archive)
    return archive


def _lay_out(prefix, plugin, root):
    """A private copy, as the server writes in its home and may not be able to read the cache."""
    shutil.copytree(
        prefix,
        root / "prefix",
        symlinks=True,
        ignore=shutil.ignore_patterns("include", "share", "jmods", "config", "logs", *UNUSED),
    )
    home = root / "prefix/libexec/opensearch"
    shutil.copytree(prefix / "libexec/opensearch/config", home / "config")
    for name in ("data", "logs", "tmp", "extensions"):
        (home / name).mkdir()
    shutil.unpack_archive(plugin, home / "plugins/opensearch-knn")
    return home


def _unprivileged(root):
    """OpenSearch refuses to run as root. It gets the whole copy, whatever the umask was."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    for path in (root, *root.rglob("*")):
        os.lchown(path, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
