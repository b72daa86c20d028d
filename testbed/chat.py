"""A chat endpoint on loopback, for the faults and lies that a real model cannot be made to show."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

SILENCE = {
    "ready": {"ready": True},
    "facts": dict.fromkeys(("namespace", "pod", "node", "service", "drive", "since"), ""),
    "symptoms": {"symptoms": [], "searches": []},
    "hypotheses": {"analysis": "", "hypotheses": [], "lookups": [], "passages": []},
    "review": {"contradicting": [], "missing": [], "better": "proposal"},
    "chain": {"steps": []},
    "report": {"actions": [], "translation": ""},
    "ask": {"answer": [], "lookups": []},
}


class Http(NamedTuple):
    status: int
    body: str = ""
    headers: dict = {}


class Asked:
    def __init__(self, sent):
        self.sent = sent.decode()
        self.body = json.loads(sent)
        self.system, self.facts = (message["content"] for message in self.body["messages"])
        fields = json.loads(self.system.rpartition("\n")[2])
        self.topic = next((t for t, reply in SILENCE.items() if fields.keys() <= reply.keys()), "")


def said(content, finish_reason="stop", read=100, **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": read, "completion_tokens": 10}
    return Http(200, json.dumps({"choices": [choice], "usage": usage}))


def quoted(quotes):
    return [{"id": id_, "quote": quote} for id_, quote in quotes.items()]


def proposal(entity, description, quotes, **fields):
    """`quotes` maps each id to the words that are quoted from it."""
    return {
        "quotes": quoted(quotes),
        "entity": entity,
        "description": description,
        "layer": "application",
        "explains": [],
        "documents": [],
        "likelihood": "HIGH",
    } | fields


def by_topic(**replies):
    """Answer these questions, each with fields or a function that gives them, and no others."""

    def answer(asked):
        reply = replies.get(asked.topic, {})
        return SILENCE[asked.topic] | (reply(asked) if callable(reply) else reply)

    return answer


class Chat(ThreadingHTTPServer):
    """`answer(asked)` returns the reply as data, as text, or as a whole `Http` response."""

    request_queue_size = 64

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer
        self.asked = []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def hang(self, asked):
        self.closing.wait()
        return Http(503)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = Asked(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append(asked)
        reply = self.server.answer(asked)
        if not isinstance(reply, Http):
            reply = said(reply if isinstance(reply, str) else json.dumps(reply))
        with suppress(ConnectionError):  # the client has given up
            self.send_response(reply.status)
            for name, value in {"Content-Type": "application/json", **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body.encode())

    def log_message(self, *args):
        pass


@contextmanager
def chat_server(answer=None):
    with Chat(answer or by_topic()) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
