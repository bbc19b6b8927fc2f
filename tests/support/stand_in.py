"""A loopback server that answers as Elasticsearch would, for what no server in CI can do."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread


@contextmanager
def standing_in(answer):
    """`answer` is given the request, with its JSON as `body`, and returns a status, reply and headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.body = json.loads(self.data.partition(b"\n")[0] or "null")
            status, reply, *headers = answer(self)
            self.send_response(status)
            for name, value in dict(*headers).items():
                self.send_header(name, value)
            self.send_header("Content-Type", "application/json")
            self.send_header("X-Elastic-Product", "Elasticsearch")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        do_POST = do_PUT = do_DELETE = do_GET

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{http.server_port}"
        finally:
            http.shutdown()
