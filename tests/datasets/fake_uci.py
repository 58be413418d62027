"""A loopback server that answers as UCI does."""

import json
import socket
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from threading import Event, Thread
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from clusterbench.datasets import download


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        """A reply is a body, a status or a function. Of several, the last one is repeated."""
        self.server.requests.append(self.path)
        replies = self.server.replies.get(self.path, [404])
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        if callable(reply):
            reply(self)
        elif isinstance(reply, int):
            self.send_error(reply)
        else:
            self.send(reply, len(reply))

    def send(self, body, announced=None):
        self.send_response(200)
        if announced is not None:
            self.send_header("Content-Length", str(announced))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class FakeUci(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.requests, self.closing = {}, [], Event()

    def serve(self, path, *replies):
        self.replies[path] = list(replies)

    def serve_table(self, uci_id, csv, roles):
        self.serve(api_path(uci_id), description(uci_id, roles))
        self.serve(csv_path(uci_id), csv.encode())

    def handle_error(self, *_):
        """Clients hang up on purpose here."""


def api_path(uci_id):
    return f"/api/dataset?id={uci_id}"


def csv_path(uci_id):
    return f"/static/public/{uci_id}/data.csv"


def description(uci_id, roles, types=None, without="", **changes):
    data = {
        "uci_id": uci_id,
        "name": "Toy",
        "data_url": download.UCI + csv_path(uci_id),
        "variables": [
            {"name": name, "role": role, "type": (types or {}).get(name)}
            for name, role in roles.items()
        ],
        "additional_info": None,
        "intro_paper": None,
    } | changes
    data.pop(without, None)
    return json.dumps({"status": 200, "data": data}).encode()


def zipped(name, content):
    archive = BytesIO()
    with ZipFile(archive, "w", ZIP_DEFLATED) as files:
        files.writestr(name, content)
    return archive.getvalue()


@pytest.fixture
def uci(monkeypatch):
    resolve = socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        assert host == "127.0.0.1", f"a test tried to reach {host}"
        return resolve(host, *args, **kwargs)

    with FakeUci() as server:
        monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
        monkeypatch.setattr(download, "RETRY", download.RETRY.new(backoff_factor=0))
        monkeypatch.setenv("CLUSTERBENCH_MIRROR", server.url)
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.delenv("CLUSTERBENCH_TIMEOUT", raising=False)
        Thread(target=server.serve_forever, args=(0.002,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()
