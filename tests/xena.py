"""A stand-in for UCSC Xena on this machine. It redirects, and can fail in several ways."""

import gzip
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from layouts import FPKM

TABLE = gzip.compress(np.log2(FPKM + 1).to_csv(sep="\t", index_label="Ensembl_ID").encode())


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append((self.path, dict(self.headers)))
        if self.path.startswith("/download/"):
            self.send_response(302)
            self.send_header("Location", f"/bucket{self.path}")
            self.end_headers()
        elif server.fault == "refuse":
            self.send_error(403)
        elif server.fault == "hang":
            server.over.wait()
        else:
            body = b"<html>Sign in to this network</html>" if server.fault == "page" else server.table
            self.send_response(200)
            if server.fault != "cut with no length":
                self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            with suppress(OSError):
                self.wfile.write(
                    body[: len(body) // 2] if server.fault.startswith(("cut", "stall")) else body
                )
            if server.fault == "stall":
                server.over.wait()

    def log_message(self, *_):
        pass


@contextmanager
def stand_in(monkeypatch, cache, table=TABLE):
    """Serve `table` as every cohort, and point CChains here. Set the server's `fault` to make it fail."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.table, server.fault, server.requests, server.over = table, "", [], threading.Event()
        monkeypatch.setenv("CCHAINS_XENA", f"http://127.0.0.1:{server.server_port}/download")
        monkeypatch.setenv("CCHAINS_CACHE", str(cache))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.over.set()
            server.shutdown()
