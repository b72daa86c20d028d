"""The catalog's commands, put to the real programs."""

import re
import subprocess
from collections import defaultdict

import pytest

from rca.catalog import load_catalog
from rca.reason.checks import CHECK_COMMANDS
from rca.text.commands import only_reads
from rca.text.commands.shell import simple_commands
from testbed.programs import need

# Values of the right form, for things that do not exist: no command can change anything.
VALUES = defaultdict(
    lambda: "absent",
    controller="deployment/absent",
    policy="networkpolicy/absent",
    routes="ingress/absent",
    route_kind="ingress",
)
# The command was understood, and the server lacks the object or the add-on that it is about.
UNDERSTOOD = re.compile(r"not found|Metrics API not available|have a resource type \"cilium", re.I)
# These act on the machine where they are typed.
LOCAL = re.compile(r"(?!kubectl|helm|mc|hubble|cilium |ssh|ping|openssl|rca)")
# The one substitution in the catalog, which finds the Cilium agent of a node.
AGENT = re.compile(r"(.*)\$\((kubectl [^()]+)\)(.*)")


def unnested(command):
    return AGENT.sub(r"\2; \1pod/absent\3", command)


def advice():
    catalog = load_catalog()
    entries = (*catalog.modes.values(), *catalog.error_kinds.values())
    return [action for entry in entries for action in entry.actions if action.command]


def invocations(program):
    hows = [signal.how for signal in load_catalog().signals.values()]
    commands = {*(action.command for action in advice()), *hows, *CHECK_COMMANDS} - {""}
    filled = (re.sub(r"(?<![{$])\{([a-z_]+)\}", lambda m: VALUES[m[1]], c) for c in commands)
    parsed = {command: simple_commands(unnested(command)) for command in filled}
    assert [command for command, parts in parsed.items() if program in command and not parts] == []
    parts = (words for commands in parsed.values() for words in commands or ())
    return sorted({tuple(words[1:]) for words in parts if words[0] == program})


def test_every_check_only_reads():
    checks = [unnested(action.command) for action in advice() if action.type == "verification"]
    assert [command for command in (*checks, *CHECK_COMMANDS) if not only_reads(command)] == []


def test_a_command_for_another_machine_says_where_to_run_it():
    local = [action for action in advice() if LOCAL.match(action.command)]
    assert local
    assert [a.text for a in local if not re.match(r"(On|From|In) ", a.text)] == []


@pytest.mark.slow
def test_kubectl_understands_each_of_its_commands(cluster):
    kubectl = need("kubernetes-client") / "bin" / "kubectl"
    flags = (f"--kubeconfig={cluster.admin}", f"--cache-dir={cluster.folder / 'cache'}")
    # DirectPV's plugin is in no package index that the tests use.
    commands = [words for words in invocations("kubectl") if words[0] != "directpv"]
    assert len(commands) > 40
    refused = {}
    for words in commands:
        done = subprocess.run(
            [kubectl, *flags, *words],
            env={"KUBE_EDITOR": "/bin/true", "PATH": "/bin"},
            capture_output=True,
            text=True,
        )
        if done.returncode and not UNDERSTOOD.search(done.stderr):
            refused[words] = done.stderr
    assert refused == {}


@pytest.mark.parametrize(
    ("program", "package"), [("mc", "minio-client"), ("helm", "kubernetes-helm")]
)
def test_the_other_clients_know_each_verb_and_flag(program, package, tmp_path):
    for words in invocations(program):
        done = subprocess.run(
            [need(package) / "bin" / program, *words, "--help"],
            env={"HOME": str(tmp_path), "PATH": "/usr/bin:/bin"},
            capture_output=True,
            text=True,
        )
        verb = " ".join((program, *words[: 2 if program == "mc" else 1]))
        assert (done.returncode, verb in done.stdout) == (0, True), (words, done.stderr)
