"""Spans joined into trees, and tied to workloads and to the log lines written under them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import attrgetter

from rca.detect.naming import Names
from rca.state import Edge, Entity
from rca.state.raw import LogLine, Process, Span
from rca.text.lines import LONGEST, LogLevel, parse_line

_ID = re.compile(r"\b[0-9a-f]{16}(?:[0-9a-f]{16})?\b")
_QUEUED = ("producer", "consumer")
by_start = attrgetter("span.start")


class Node:
    """A span in its tree."""

    __slots__ = ("children", "error_line", "line", "parent", "span", "workload")

    def __init__(self, span: Span, workload: str) -> None:
        self.span = span
        self.workload = workload  # its key
        self.parent: Node | None = None
        self.children: list[Node] = []
        self.line = ""  # the first log line written under it
        self.error_line = ""  # the first of those that reports an error

    @property
    def seconds(self) -> float:
        return self.span.end - self.span.start

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def descendants(self) -> list["Node"]:
        found = list(self.children)
        for node in found:
            found += node.children
        return found

    def entry(self) -> "Node":
        """The span with which the request came into this one's workload."""
        node = self
        while node.parent and node.parent.workload == node.workload:
            node = node.parent
        return node


class Traces:
    """All the spans of one source. Making it adds their pods and calls to the graph."""

    def __init__(self, spans: list[Span], names: Names) -> None:
        self.names = names
        self.origin = spans[0].process.origin if spans else ""
        self.operations: defaultdict[tuple[str, str], list[Node]] = defaultdict(list)
        self.entries: list[Node] = []  # the spans with which a request came into a workload
        self.calls: list[tuple[Node, Node]] = []  # a span that waited, and the callee's entry
        self.logging: dict[str, tuple[float, float]] = {}  # when a workload's joined lines run
        self._by_trace: defaultdict[str, dict[str, Node]] = defaultdict(dict)
        workloads: dict[Process, str] = {}
        for span in spans:
            if not (workload := workloads.get(span.process)):
                workload = workloads[span.process] = self._workload(span.process).key
            self._by_trace[span.trace_id][span.id] = Node(span, workload)
        nodes = [node for trace in self._by_trace.values() for node in _linked(trace)]
        nodes.sort(key=by_start)
        calls = set()
        for node in nodes:
            self.operations[node.workload, node.span.name].append(node)
            parent = node.parent
            if parent and parent.workload == node.workload:
                continue
            self.entries.append(node)
            if parent:
                calls.add((parent.workload, node.workload))
                if node.span.kind not in _QUEUED and parent.span.kind not in _QUEUED:
                    self.calls.append((parent, node))
        for caller, callee in sorted(calls):
            names.graph.link(Edge(caller, "calls", callee))

    def _workload(self, process: Process) -> Entity:
        graph = self.names.graph
        pod = graph.find(process.pod, "pod", namespace=process.namespace)
        if pod and pod.workload:  # a service's name need not be its Deployment's
            return self.names.lift(pod, "workload")
        workload = self.names.named(process.service, "workload", process.namespace)
        if process.pod:
            place = {"namespace": workload.namespace, "node": process.node}
            graph.add(Entity(kind="pod", name=process.pod, workload=workload.name, **place))
        return workload

    def entity(self, key: str) -> Entity:
        return self.names.graph.entities[key]

    def joining(self, lines: Iterable[LogLine]) -> Iterable[LogLine]:
        """Pass the lines on unchanged, noting on its span each one that names a trace."""
        return map(self._joined, lines) if self._by_trace else lines

    def _joined(self, line: LogLine) -> LogLine:
        ids = _ID.findall(line.text, 0, LONGEST)
        traces = (self._by_trace.get(id_.zfill(32)) for id_ in ids)
        if not (trace := next(filter(None, traces), None)):
            return line
        node = next((trace[id_] for id_ in ids if id_ in trace), None) or self._serving(trace, line)
        if node:
            node.line = node.line or line.text
            if not node.error_line and parse_line(line.text).level >= LogLevel.ERROR:
                node.error_line = line.text
            start = node.span.start
            first, last = self.logging.get(node.workload, (start, start))
            self.logging[node.workload] = min(first, start), max(last, start)
        return line

    def _serving(self, trace: dict[str, Node], line: LogLine) -> Node | None:
        """With no span id: the span in which the writer last took up the request before then."""
        writer = self.names.lift(self.names.of_stream(line.stream), "workload").key
        own = sorted((node for node in trace.values() if node.workload == writer), key=by_start)
        begun = [node for node in own if line.time and node.span.start <= line.time]
        return next((node.entry() for node in begun[-1:] or own), None)


def _linked(trace: dict[str, Node]) -> list[Node]:
    """The spans that can be reached from a root. A loop of parents cannot, and is dropped."""
    reached = []
    for node in trace.values():
        if parent := trace.get(node.span.parent_id):
            node.parent = parent
            parent.children.append(node)
        else:
            reached.append(node)
    for node in reached:
        reached += node.children
    return reached
