"""A proxy on loopback in front of the sandbox's API server, which fails the requests that a test chooses.

    with gateway_to(kube_sandbox) as gateway:
        monkeypatch.setenv("KUBECONFIG", str(gateway.kubeconfig))
        gateway.decide = lambda method, path: HTML_NOT_FOUND if method == "DELETE" else PASS

It serves TLS with the sandbox's own certificate, so it works for kubegrant, kubectl and Terraform's provider alike.
"""

import json
import socket
import ssl
from collections.abc import Callable, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from http.client import HTTPSConnection
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.servers import LOOPBACK, Handler, running

# These describe one connection, and not the message.
_NOT_FORWARDED = {"connection", "content-length", "host", "transfer-encoding"}


class Action(Enum):
    PASS = auto()
    DROP_BEFORE = auto()  # the API server never sees the request
    DROP_AFTER = auto()  # the API server carries it out, and the client never hears of that


@dataclass(frozen=True)
class Answer:
    """The gateway's own reply. The API server never sees the request."""

    status: int
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)


PASS, DROP_BEFORE, DROP_AFTER = Action
HTML_NOT_FOUND = Answer(404, b"<html><h1>404 Not Found</h1></html>", {"Content-Type": "text/html"})


@dataclass
class Gateway:
    """`decide` gets each request's method and path, with its query. Many threads may call it at once."""

    kubeconfig: Path
    decide: Callable[[str, str], Action | Answer] = lambda method, path: PASS
    requests: list[tuple[str, str]] = field(default_factory=list)  # the method and path of each so far


@contextmanager
def gateway_to(sandbox, kubeconfig=None):
    """Yields a Gateway that passes everything on. Its kubeconfig is a copy of this one, or of the administrator's."""
    certificate = sandbox.folder / "cert.pem"
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, sandbox.folder / "key.pem")
    upstream = {"upstream_port": urlsplit(sandbox.cluster.server).port}
    with running(_Forwarder, tls=tls, trust=ssl.create_default_context(cafile=certificate), **upstream) as server:
        config = json.loads((kubeconfig or sandbox.kubeconfig).read_text())
        config["clusters"][0]["cluster"]["server"] = f"https://{LOOPBACK}:{server.port}"
        server.gateway = Gateway(sandbox.folder / f"kubeconfig-gateway-{server.port}")
        server.gateway.kubeconfig.write_text(json.dumps(config))
        yield server.gateway


class _Forwarder(Handler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.gateway.requests.append((self.command, self.path))
        decision = self.server.gateway.decide(self.command, self.path)
        if isinstance(decision, Answer):
            self._send_head(decision.status, [*decision.headers.items(), ("Content-Length", len(decision.body))])
            self.wfile.write(decision.body)
        elif decision is DROP_BEFORE:
            self._hang_up()
        else:
            with closing(HTTPSConnection(LOOPBACK, self.server.upstream_port, context=self.server.trust)) as upstream:
                response = self._ask(upstream, body)
                if decision is DROP_AFTER:
                    self._hang_up()
                else:
                    self._relay(response)

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def _ask(self, upstream, body):
        upstream.putrequest(self.command, self.path, skip_accept_encoding=True)
        for name, value in [*_forwarded(self.headers), ("Content-Length", len(body))]:
            upstream.putheader(name, value)
        upstream.endheaders(body)
        return upstream.getresponse()

    def _relay(self, response):
        """Sends each piece on as it comes, since a watch has no end."""
        self._send_head(response.status, [*_forwarded(response.headers), ("Transfer-Encoding", "chunked")])
        while piece := response.read1():
            self.wfile.write(b"%x\r\n%b\r\n" % (len(piece), piece))
        self.wfile.write(b"0\r\n\r\n")

    def _send_head(self, status, headers):
        self.send_response_only(status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()

    def _hang_up(self):
        self.close_connection = True
        self.connection.shutdown(socket.SHUT_RDWR)


def _forwarded(headers):
    return [(name, value) for name, value in headers.items() if name.lower() not in _NOT_FORWARDED]
