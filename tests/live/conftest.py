"""A server that misbehaves in ways that the real ones cannot be made to."""

import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import orjson
import pytest


@pytest.fixture
def stub():
    """Start a server: `answer(request)` gives a status and a body. `.seen` has the requests."""
    with ExitStack() as stack:

        def start(answer, tls=None):
            class Handler(BaseHTTPRequestHandler):
                def do_GET(self):
                    self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                    server.seen.append(self)
                    code, body = answer(self)
                    data = body if isinstance(body, bytes) else orjson.dumps(body)
                    self.send_response(code)
                    self.send_header("Content-Type", "application/json")
                    self.send_header("Content-Length", str(len(data)))
                    self.end_headers()
                    self.wfile.write(data)

                do_POST = do_GET

                def log_message(self, *_):
                    pass

            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
            if tls:
                server.socket = tls.wrap_socket(server.socket, server_side=True)
            server.seen = []
            server.url = f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start
