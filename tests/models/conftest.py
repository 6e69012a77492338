"""A stand-in for the model hub, on the loopback interface."""

import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest

COMMIT = "c0ffee" * 6 + "1234"


class Hub(ThreadingHTTPServer):
    """Serves `files` by the last part of their address. It drops every connection once `allowance` bytes are sent."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.asked = {}, []
        self.sent, self.allowance = 0, 10**12
        self.honours_ranges, self.corrupts = True, False


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        """Sends the headers, and returns the body that belongs to them."""
        hub = self.server
        hub.asked.append(self.path)
        whole = hub.files.get(self.path.rpartition("/")[2])
        if whole is None:
            self.send_error(404)
            return b""
        span = hub.honours_ranges and re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        served = whole[:-9] + bytes(9) if hub.corrupts else whole
        body = served[int(span[1]) : int(span[2]) + 1] if span else served
        self.send_response(206 if span else 200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", f'"{hashlib.sha256(whole).hexdigest()}"')
        self.end_headers()
        return body

    def do_GET(self):
        body = self.do_HEAD()[: max(0, self.server.allowance - self.server.sent)]
        self.server.sent += len(body)
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    from framewitness.models import download

    with Hub() as server:
        template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(download, "RAFT_URL", f"{server.url}/raft.pth")
        monkeypatch.setenv("FRAMEWITNESS_CACHE", str(tmp_path / "cache"))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
