"""A proxy like a virus scanner on a thin line. It holds each file back, passes it slowly, and cuts long connections.

It reads inside TLS, with a certificate for the sites. It needs only the standard library, so the lab's gateway runs it:

    python3 slow_proxy.py PORT CERTIFICATE KEY
"""

import http.client
import http.server
import ssl
import sys
import threading
import time
from contextlib import closing, suppress
from urllib.parse import urlsplit

_NOT_PASSED = ("connection", "proxy-connection", "proxy-authorization", "transfer-encoding", "keep-alive")


class SlowProxy(http.server.ThreadingHTTPServer):
    """`rate` is in bytes a second, for all connections together. `log` has each request's path and its Range header."""

    def __init__(self, address, certificate, key, hold=35, rate=10**6, cut=30 * 10**6):
        super().__init__(address, _Handler)
        self.hold, self.rate, self.cut, self.log = hold, rate, cut, []
        self.line = threading.Lock()
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(certificate, key)


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    tunnel, sent = None, 0

    def do_CONNECT(self):
        self.send_response_only(200)
        self.end_headers()
        self.tunnel, self.request = self.path, self.server.tls.wrap_socket(self.connection, server_side=True)
        self.setup()
        self.close_connection = False

    def do_GET(self):
        url = urlsplit(f"https://{self.tunnel}{self.path}" if self.tunnel else self.path)
        self.server.log.append((url.path, self.headers["Range"]))
        unverified = ssl._create_unverified_context()
        site = (
            http.client.HTTPSConnection(url.netloc, context=unverified)
            if self.tunnel
            else http.client.HTTPConnection(url.netloc)
        )
        with closing(site), suppress(OSError):
            site.request(self.command, url.path, headers=dict(_passed(self.headers)))
            answer = site.getresponse()
            body = answer.read()
            time.sleep(self.server.hold if answer.status in (200, 206) and body else 0)
            self.send_response(answer.status)
            for name, value in _passed(answer.headers):
                self.send_header(name, value)
            self.end_headers()
            self._pass(memoryview(body))

    do_HEAD = do_GET

    def _pass(self, body):
        while body and self.sent < self.server.cut:
            size = min(len(body), 2**15, self.server.cut - self.sent)
            with self.server.line:
                time.sleep(size / self.server.rate)
            self.wfile.write(body[:size])
            body, self.sent = body[size:], self.sent + size
        self.close_connection |= self.sent >= self.server.cut

    def finish(self):
        super().finish()
        self.connection.close()

    def log_message(self, text, *arguments):
        print(self.tunnel or "", text % arguments, self.headers["Range"] or "", flush=True)


def _passed(headers):
    return [(name, value) for name, value in headers.items() if name.lower() not in _NOT_PASSED]


if __name__ == "__main__":
    SlowProxy(("", int(sys.argv[1])), *sys.argv[2:]).serve_forever()
