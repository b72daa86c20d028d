"""Read an error as an engineer would: what kind it is, its telling words, and whom it names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rca.catalog import Catalog
from rca.catalog.errors import ErrorKind
from rca.catalog.patterns import Facts, Patterns, precedence
from rca.kube.graph import Graph
from rca.state import Edge, Entity
from rca.state.topology import kind_of
from rca.text.lines import clipped
from rca.text.stack_traces import innermost, statements

QUOTE = 200  # characters
_LONG_QUERY = re.compile(r"\?\w[^\s\"']{80,}")  # of a URL; it would crowd out the reason
_REQUEST_IDS = re.compile(r"RequestID: \S*, (HostID: \S*, )?")  # as S3's clients give them
_LEAD_IN = 70  # characters kept before the words that gave an error its kind

_HOST = r"(?P<host>\[[0-9a-f:]+\]|[A-Za-z0-9][\w.-]*)"
# The far end of a call, in order of how surely each form names it.
_LOOKED_UP = (
    "lookup|ENOTFOUND|EAI_AGAIN|UnknownHostException:|resolve(?: host:?)?|host name"
    "|getaddrinfo for|server host|in upstream"
)
_NOT_A_CLIENT = "(?<!from )(?<!client )(?<!client: )(?<!client=)(?<!remote=)(?<!addr=)"
_ADDRESSES = tuple(
    re.compile(pattern)
    for pattern in (
        rf"(?:{_LOOKED_UP}) ['\"]?{_HOST}(?<![.:])",
        rf"re-connecting to \w+://{_HOST}(?::(?P<port>\d+))?",
        rf"host=['\"]?{_HOST}['\"]?,? port=(?P<port>\d+)",
        rf"\w(?<!s3)(?<!s3a)(?<!gs)://(?:[^/@\s]+@)?{_HOST}(?::(?P<port>\d+))?",
        rf"(?:->|dial (?:tcp|udp)\d? ){_HOST}:(?P<port>\d+)",
        rf"(?:server (?:at|on)|host) ['\"]{_HOST}(?::(?P<port>\d+))?['\"]",
        rf"(?<![\w./:-]){_NOT_A_CLIENT}/?{_HOST}(?:/[\d.]+)?(?::| port |', )"
        r"(?P<port>\d{2,5})\b(?![.:-]\d|->)",
    )
)
_SOURCE_FILE = re.compile(r"\.(go|py|js|ts|java|rb|php|rs|c|cc|cpp|cs|conf|cfg|ya?ml)$|^\d+$")
# Linux gives clients these ports. gRPC servers often listen on one from 50000 to 50099.
_EPHEMERAL_PORTS = range(32768, 50000), range(50100, 61000)
_CLIENT = re.compile(r"(?:^|from )\d+\.\d+\.\d+\.\d+:[3-6]\d{4}\b(?!->)")
_VIA_PROXY = re.compile(r"ProxyError|proxyconnect|(?i:tunnel (connection )?failed)")
_LOOPBACK = re.compile(r"localhost|127\.[\d.]+|\[?::1\]?|0\.0\.0\.0")
_POD_OF_SERVICE = re.compile(r"(?P<pod>[\w-]+)\.[\w-]+\.(?P<namespace>[\w-]+)\.svc\b")
_EXCEPTION_NAME = re.compile(r"[a-z](?:Exception|Error)\b")
_WORD = re.compile(r"[a-z0-9][a-z0-9-]*")
_CLIENT_DETAILS = re.compile(r", client: .*?(?=, upstream: |$)|, host: \".*")  # nginx adds these


class Error(NamedTuple):
    kind: ErrorKind | None
    text: str  # the line of it that says most
    address: str = ""
    accused: Entity | None = None

    @property
    def facts(self) -> Facts:
        found = {
            "error": self.text,
            "error_kind": self.kind and self.kind.id,
            "address": self.address,
        }
        return {name: value for name, value in found.items() if value}


class ErrorReader:
    def __init__(self, graph: Graph, catalog: Catalog) -> None:
        self._graph = graph
        self._catalog = catalog
        self._patterns = Patterns(catalog)

    def read(self, text: str, writer: Entity, fields: str = "") -> Error:
        """`fields` are the other fields of a structured line. An accused entity joins the graph."""
        said = statements(_CLIENT_DETAILS.sub("", text))
        whole = " ".join([*said, fields])
        kind, telling = self._classify(said, fields)
        if kind and (kind.locus == "nowhere" or is_about_a_client(telling)):
            return Error(kind, telling)
        if kind and kind.locus == "own" and kind.says_why:
            # A server's own trouble, such as a full disk, may come back through its protocol.
            relayed = kind.shared and self._by_program(whole, "", writer)
            return self._accusing(Error(kind, telling, "", relayed or None), writer)
        address, accused = self._address(f"{telling} {whole}", writer)
        if not accused and _VIA_PROXY.search(whole):  # the address is not whom it spoke to
            accused = self._callee_running("proxy", writer)
        if kind and kind.locus == "server" and writer.kind == "node" and not address:
            kind = None  # the kernel's "Access denied" is no server's answer
        if kind and kind.id == "dns_unanswered":  # it says nothing of the host that was looked up
            return Error(kind, telling, address)
        if not accused and (not address or address.partition(":")[0].replace(".", "").isdigit()):
            accused = (
                None if _LOOPBACK.match(address) else self._unnamed(whole, address, writer, kind)
            )
        if kind and kind.locus == "own":  # "GET ... failed" says no more than whom it called
            kind = None if accused and address else kind
            accused = accused if address else None
        return self._accusing(Error(kind, telling, address, accused), writer)

    def read_own(self, text: str) -> Error:
        """The kubelet's or a controller's error about an entity. It names no callee of that one."""
        kind, telling = self._classify(statements(text), "")
        return Error(kind if kind and kind.locus == "own" else None, telling)

    def _accusing(self, error: Error, writer: Entity) -> Error:
        if error.accused:
            ends = (self._graph.owner(entity.key) for entity in (writer, error.accused))
            caller, callee = ends
            if error.kind and kind_of(caller) == kind_of(callee) == "workload":
                self._graph.link(Edge(caller, "calls", callee))
        return error

    def _classify(self, said: list[str], fields: str) -> tuple[ErrorKind | None, str]:
        """Of equally telling lines, the last: an exception's cause comes after it."""
        kinds = [
            (found[0], line) for line in reversed(said) if (found := self._patterns.kind(line))
        ]
        # "Request failed" says less than the exception after it, even one of no known kind.
        kinds = [(k, line) for k, line in kinds if k.says_why or k.locus == "call" or not said[1:]]
        if kinds:
            return max(kinds, key=lambda pair: precedence(pair[0]))
        if fields and (found := self._patterns.kind(f"{said[0]} {fields}")):
            return found[0], f"{said[0]} {fields}"
        return None, innermost(said)

    def _address(self, text: str, writer: Entity) -> tuple[str, Entity | None]:
        """The address that it names, and what has that address, unless that is the writer."""
        first = ""
        for host, port in _addresses(text):
            address = f"{host}:{port}" if port else host
            found = self._at(host, writer)
            if found and found.key not in (writer.key, self._graph.owner(writer.key)):
                return address, found
            first = first or ("" if found else address)
            if first and not first[0].isdigit():
                break  # a name that is not ours: what follows it is its resolver or its address
        return first, None

    def _at(self, host: str, writer: Entity) -> Entity | None:
        graph = self._graph
        found = (
            graph.find(host, "service", "workload", "pod", namespace=writer.namespace)
            or graph.entities.get(graph.aliases.get(host, ""))
            or graph.find(host, "node")
        )
        if not found and (name := _POD_OF_SERVICE.match(host)):
            found = graph.find(name["pod"], "pod", namespace=name["namespace"])
        if found and found.kind == "node" and ".svc" in host:
            return None  # a pod that is gone, whose name its metrics still give to its node
        if found and found.kind == "service" and (behind := graph.targets(found.key, "selects")):
            return graph.entities[behind[0]]
        return found

    def _unnamed(
        self, text: str, address: str, writer: Entity, kind: ErrorKind | None
    ) -> Entity | None:
        """With no address that we know: by the protocol, by a callee's name, or the only callee."""
        graph = self._graph
        owner = graph.entities[graph.owner(writer.key)]
        if found := self._by_program(text, address, writer):
            return found
        callees = [graph.entities[key] for key in graph.targets(owner.key, "calls")]
        words = set(_WORD.findall(text.lower()))
        if len(named := [callee for callee in callees if callee.name in words]) == 1:
            return named[0]
        # A server that writes "authentication failed" speaks of its clients, not of a callee.
        alone = len(callees) == 1 and not owner.program and not address
        return callees[0] if alone and kind and kind.id != "name_not_found" else None

    def _callee_running(self, program: str, writer: Entity) -> Entity | None:
        graph = self._graph
        callees = [graph.entities[key] for key in graph.targets(graph.owner(writer.key), "calls")]
        running = [callee for callee in callees if callee.program == program] or callees
        return running[0] if len(running) == 1 else None

    def _by_program(self, text: str, address: str, writer: Entity) -> Entity | None:
        graph, port = self._graph, address.rpartition(":")[2]
        listening = (p for p in self._catalog.programs.values() if port in map(str, p.ports))
        program = self._patterns.program(text) or next(listening, None)
        owner = graph.entities[graph.owner(writer.key)]
        if not program or owner.program == program.id:
            return None
        servers = [w for w in graph.of_kind("workload") if w.program == program.id]
        called = set(graph.targets(owner.key, "calls"))
        if not {*owner.outside_ports}.isdisjoint(program.ports):  # it has a server of its own
            servers = [server for server in servers if server.key in called]
        for near in (
            [server for server in servers if server.key in called],
            [server for server in servers if server.namespace == writer.namespace],
            servers,
        ):
            if near:
                return near[0] if len(near) == 1 else None
        return None

    def quote(self, text: str) -> str:
        """An error cut to fit a sentence, around the words of its kind or its last exception."""
        text = _REQUEST_IDS.sub("…", _LONG_QUERY.sub("?…", " ".join(text.split())))
        if len(text) <= QUOTE:
            return text
        exceptions = [name.start() for name in _EXCEPTION_NAME.finditer(text)]
        kind, telling = self._patterns.kind(text) or (None, max(exceptions, default=0))
        if not exceptions and not (kind and kind.says_why) and text.count(": ", 0, QUOTE) > 2:
            # Go wraps a reason in each caller's words, so the end of the chain says most.
            telling = text.rfind(": ", 0, len(text) - _LEAD_IN // 2)
        start = min(telling - _LEAD_IN, len(text) - QUOTE)
        if start > 0:
            text = "…" + text[text.find(" ", start, start + _LEAD_IN) + 1 or start :]
        return clipped(text, QUOTE)


def is_about_a_client(error: str) -> bool:
    """A server opens such a line with the client's address, or says that it came from there."""
    return bool(_CLIENT.search(error))


def _addresses(text: str) -> Iterator[tuple[str, str]]:
    for pattern in _ADDRESSES:
        for found in pattern.finditer(text):
            port = found.groupdict().get("port") or ""
            ephemeral = any(int(port or 0) in ports for ports in _EPHEMERAL_PORTS)
            client = ephemeral and pattern is _ADDRESSES[-1]
            if not client and not _SOURCE_FILE.search(found["host"]):
                yield found["host"].rstrip("."), port
