"""An OIDC provider and an authorization webhook for the lab's API server."""

import base64
import json
import os
import re
import subprocess
import time

import yaml
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from tests.lab.layout import PROJECT
from tests.lab.shell import write
from tests.support.cluster import on

_AUTHORIZER = """
import http.server, json, ssl, sys

class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({**review, "status": {"allowed": review["spec"]["user"] == sys.argv[1]}}).encode())

context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain("/root/authz.crt", "/root/authz.key")
server = http.server.ThreadingHTTPServer(("127.0.0.1", 8099), Handler)
server.socket = context.wrap_socket(server.socket, server_side=True)
server.serve_forever()
"""


def _encoded(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class Issuer:
    """A provider's two static pages, and its key."""

    def __init__(self, url):
        self.url, self.key = url, rsa.generate_private_key(public_exponent=65537, key_size=2048)
        modulus = _encoded(self.key.public_key().public_numbers().n.to_bytes(256))
        self.pages = {
            "/keys": {"keys": [{"kty": "RSA", "alg": "RS256", "n": modulus, "e": "AQAB"}]},
            "/.well-known/openid-configuration": {"issuer": url, "jwks_uri": f"{url}/keys"},
        }

    def token(self, *groups, **claims):
        usual = {"iss": self.url, "sub": "1", "aud": "kubernetes", "exp": int(time.time()) + 3600}
        parts = {"alg": "RS256"}, {**usual, "email": "ann@example.com", "groups": groups, **claims}
        signed = ".".join(_encoded(json.dumps(part).encode()) for part in parts)
        return f"{signed}.{_encoded(self.key.sign(signed.encode(), padding.PKCS1v15(), hashes.SHA256()))}"


def manual_block(containing):
    """The block of the manual's page on logins that has this text."""
    blocks = re.findall(r"(?ms)^```\w+\n(.*?)^```$", (PROJECT / "docs/certificates.md").read_text())
    (found,) = (each for each in blocks if containing in each)
    return found


def manual_settings(containing):
    return {name.removeprefix("portside_"): value for name, value in yaml.safe_load(manual_block(containing)).items()}


def team_kubectl(folder, admin_kubeconfig):
    """Make team.conf as the manual does. Returns a kubectl that uses it, and takes the token that the login gives.

    A script stands in for kubelogin, which needs a browser.
    """
    write(folder / ".portside/admin.conf", admin_kubeconfig)
    subprocess.run(["sh", "-ec", manual_block("team use-context")], cwd=folder, check=True, capture_output=True)
    write(folder / "bin/kubectl-oidc_login", '#!/bin/sh\nprintf %s "$CREDENTIAL"\n')
    (folder / "bin/kubectl-oidc_login").chmod(0o755)

    def ask(token, *words):
        answer = {"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": token}}
        own = {"PATH": f"{folder}/bin:{os.environ['PATH']}", "CREDENTIAL": json.dumps(answer), "HOME": str(folder)}
        command = ["kubectl", "--kubeconfig=team.conf", *words]
        done = subprocess.run(command, cwd=folder, env=own, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        return done.stdout + done.stderr

    return ask


def start_authorizer(host, allowed):
    """Returns its URL and its certificate."""
    subject = "-subj /CN=authz -addext subjectAltName=IP:127.0.0.1"
    on(host, f"cd /root; openssl req -x509 -newkey rsa:2048 -nodes {subject} -keyout authz.key -out authz.crt")
    on(host, f"cat >/root/authz.py; systemd-run python3 /root/authz.py {allowed}", stdin=_AUTHORIZER)
    return "https://127.0.0.1:8099/review", on(host, "cat /root/authz.crt")
