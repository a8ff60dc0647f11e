"""An API server that tells callers who they are, and proxies in front of it. All listen on loopback only."""

import json
import select
import socket
import socketserver
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from kubegrant.sandbox.tools import pinned_tools

LOOPBACK = "127.0.0.1"
# Linux connects this address to loopback, but Go does not count it as loopback. So HTTPS_PROXY applies to it.
PROXIED_LOOPBACK = "0.0.0.0"


def write_certificates(folder):
    """Writes NAME.pem and NAME.key for a server, a client called ann, and a stranger. Each signs itself."""
    names = {"server": f"IP:{LOOPBACK},IP:{PROXIED_LOOPBACK},DNS:api.test", "ann": "DNS:ann", "stranger": "DNS:other"}
    for name, alternatives in names.items():
        request = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name}"
        files = f"-keyout {name}.key -out {name}.pem -addext subjectAltName={alternatives}"
        command = [pinned_tools()["openssl"], *request.split(), *files.split()]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)


@contextmanager
def running(handler, certificates=None, *, tls=None, **attributes):
    """Yields a server that runs `handler`, with TLS if it has a folder of certificates, or an SSLContext."""
    with _Server((LOOPBACK, 0), handler) as server:
        vars(server).update(attributes)
        if certificates:
            tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificates / "ann.pem")
            tls.load_cert_chain(certificates / "server.pem", certificates / "server.key")
            tls.verify_mode = ssl.CERT_OPTIONAL
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Server(ThreadingHTTPServer):
    request_queue_size = 64  # Terraform opens ten connections at once

    def server_bind(self):
        socketserver.TCPServer.server_bind(self)  # the base class would also look up the machine's name
        self.port = self.server_address[1]

    def handle_error(self, request, client_address):
        """Says nothing, since many clients here are meant to hang up."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def reply(self, status, body, headers=()):
        self.send_response(status)
        for header in (("Content-Type", "application/json"), ("Content-Length", len(body)), *headers):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Mirror(Handler):
    """Answers every GET with a ConfigMap of what it saw. `server.relays` names the proxy for each client port."""

    def do_GET(self):
        is_tls = isinstance(self.connection, ssl.SSLSocket)
        certificate = is_tls and self.connection.getpeercert()
        credentials = ("authorization", "impersonate-")
        headers = [
            (name.lower(), value) for name, value in self.headers.items() if name.lower().startswith(credentials)
        ]
        seen = {
            "prefix": self.path.partition("/api/")[0],
            "proxy": self.server.relays.get(self.client_address[1]),
            "certificate": certificate["subject"][0][0][1] if certificate else None,
        } | {name: " + ".join(value for each, value in headers if each == name) for name, _ in headers}
        data = {key: value for key, value in seen.items() if value}
        self.reply(200, json.dumps({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {}, "data": data}).encode())


class HttpProxy(Handler):
    """Tunnels to `server.upstream`, whatever it is asked for."""

    def do_CONNECT(self):
        self.send_response(200)
        self.end_headers()
        _relay(self.connection, self.server, self.headers.get("Proxy-Authorization", ""))
        self.close_connection = True


class SocksProxy(socketserver.StreamRequestHandler):
    """The same in SOCKS 5, without a login."""

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\5\0")
        is_name = self.rfile.read(4)[3] == 3
        self.rfile.read((self.rfile.read(1)[0] if is_name else 4) + 2)
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        _relay(self.connection, self.server, "")


def _relay(client, proxy, login):
    with socket.create_connection((LOOPBACK, proxy.upstream.port)) as upstream, suppress(OSError):
        port = upstream.getsockname()[1]
        proxy.upstream.relays[port] = f"{proxy.name} {login}".strip()
        try:
            while data := (source := select.select([client, upstream], [], [])[0][0]).recv(65536):
                (upstream if source is client else client).sendall(data)
        finally:
            del proxy.upstream.relays[port]
