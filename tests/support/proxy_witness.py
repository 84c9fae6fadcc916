"""Which requests of kubectl and curl reach a proxy.

Reads a JSON list of [program, no_proxy, URL], and prints true or false for each. It is run in a network namespace of
its own, so that a direct request goes nowhere.
"""

import base64
import json
import os
import socketserver
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

COMMANDS = {
    "kubectl": lambda url: ["kubectl", "--kubeconfig=/dev/null", f"--server={url}", "--token=x", "get", "--raw=/"],
    "curl": lambda url: ["curl", "--silent", "--globoff", url],
}
logged = set()


class LoggingProxy(socketserver.StreamRequestHandler):
    """Each case has its number as its user name."""

    def handle(self):
        while line := self.rfile.readline().strip():
            if line.lower().startswith(b"proxy-authorization:"):
                logged.add(int(base64.b64decode(line.split()[-1]).partition(b":")[0]))
        self.wfile.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")


def is_proxied(number, case):
    program, no_proxy, url = case
    proxy = f"http://{number}:x@127.0.0.1:3128"
    variables = {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": no_proxy, "PATH": os.environ["PATH"]}
    subprocess.run(COMMANDS[program](url), env=variables, capture_output=True, timeout=30)
    return number in logged


if __name__ == "__main__":
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    cases = json.load(sys.stdin)
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 3128), LoggingProxy)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with ThreadPoolExecutor(3) as pool:
        print(json.dumps(list(pool.map(is_proxied, range(len(cases)), cases))))
