"""An OIDC provider and an authorization webhook for the lab's API server."""

import base64
import json
import time

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from tests.support.cluster import kubectl, on, publish

ISSUER = "https://apps.example.com/issuer"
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


def publish_issuer_and_sign(claims):
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    modulus = _encoded(key.public_key().public_numbers().n.to_bytes(256))
    publish(f"{ISSUER}/keys", {"keys": [{"kty": "RSA", "alg": "RS256", "n": modulus, "e": "AQAB"}]})
    publish(f"{ISSUER}/.well-known/openid-configuration", {"issuer": ISSUER, "jwks_uri": f"{ISSUER}/keys"})
    parts = {"alg": "RS256"}, {"iss": ISSUER, "sub": "1", "exp": int(time.time()) + 3600, **claims}
    signed = ".".join(_encoded(json.dumps(part).encode()) for part in parts)
    return f"{signed}.{_encoded(key.sign(signed.encode(), padding.PKCS1v15(), hashes.SHA256()))}"


def user_of(token):
    review = {"apiVersion": "authentication.k8s.io/v1", "kind": "TokenReview", "spec": {"token": token}}
    status = json.loads(kubectl("create", "-f-", "-ojson", stdin=json.dumps(review)))["status"]
    assert status.get("authenticated"), status
    return status["user"]["username"]


def start_authorizer(host, allowed):
    """Returns its URL and its certificate."""
    subject = "-subj /CN=authz -addext subjectAltName=IP:127.0.0.1"
    on(host, f"cd /root; openssl req -x509 -newkey rsa:2048 -nodes {subject} -keyout authz.key -out authz.crt")
    on(host, f"cat >/root/authz.py; systemd-run python3 /root/authz.py {allowed}", stdin=_AUTHORIZER)
    return "https://127.0.0.1:8099/review", on(host, "cat /root/authz.crt")
