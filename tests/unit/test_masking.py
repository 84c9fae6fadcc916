"""What the rule of secrets masks in a text, and what it leaves."""

import time

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.base import masking
from ansible_collections.portside.k8s.plugins.module_utils._model.node import containerd_config


@pytest.mark.parametrize(
    "text",
    [
        "  password: hush and more",
        '  identitytoken = "hush"',
        'Authorization = ["Basic hush"]',
        'proxy_password={a "hush" b.',
        "password: 'it''s hush'",
        "AWS_SECRET_ACCESS_KEY=hush",
        'Environment="DB_PASS=hush"',
        "failed with args [--v=2 --oidc-client-secret=hush]",
        'invalid value "hush" for flag -discovery-password: parse error',
        "example.org {\ntsig {\nsecret name. hush\n}\n}",
        "url=https://example.com/a?token=hush",
    ],
)
def test_a_secret_is_masked(text):
    assert "hush" not in masking.text(text)


@pytest.mark.parametrize(
    "text",
    [
        "portside_proxy_password: it starts or ends with a space, which is sent as part of it.",
        "To accept that, set portside_proxy_expose_credentials: true.",
        "--tls-private-key-file=/etc/kubernetes/pki/a.key --service-account-max-token-expiration=24h",
        "--providers.redis.tls.key=/certs/key --authorization-mode=Node,RBAC --enable-bootstrap-token-auth=true",
        "secretName: shop-tls\ntopologyKey: zone\nkey: node-role\nautomountServiceAccountToken: false\n",
        "--tls-sni-cert-key=/etc/tls/a.crt,/etc/tls/a.key:api.example.com",
        "Secret shop/db-password: not found",
        "Only Basic authentication is supported.",
        "image: registry.example.com/app:1@sha256:0a0a",
        ".:53 {\n    tls /etc/coredns/a.crt /etc/coredns/a.key\n    cache 30\n}\n",
    ],
)
def test_what_is_harmless_stays(text):
    assert masking.text(text) == text


@pytest.mark.parametrize("piece", ["a", "a=", "a: ", "a.", "a ", '"a', "--a ", "http://a", "a:b", " "])
def test_a_long_line_takes_no_long_time(piece):
    started = time.process_time()
    masking.text(piece * (100_000 // len(piece)) + " x=1")
    assert time.process_time() - started < 3


def test_containerds_revision_is_made_from_the_same_text_as_ever():
    text = 'password = "a"\n"client_secret" = "b"\nurl = "https://u:c@m.example.com"\n'
    kept = 'password = ********\n"client_secret" = "b"\nurl = "https://********@m.example.com"\n'
    assert containerd_config.for_revision(text) == kept
