"""Make the lab's API server send a request of its own."""

import json

from tests.support.cluster import kubectl, proxy_log
from tests.support.playbooks import eventually


def refusal_by_webhook(client):
    """What the API server says when a webhook with this clientConfig guards ConfigMaps."""
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}
    webhook = {"name": "test.example.com", "clientConfig": client, "rules": [rule], "timeoutSeconds": 5}
    configuration = {
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": "test"},
        "webhooks": [{**webhook, "admissionReviewVersions": ["v1"], "sideEffects": "None"}],
    }

    def refusal():
        try:
            kubectl("create", "configmap", "guarded", "--dry-run=server")
        except AssertionError as error:
            return str(error)
        raise AssertionError("the webhook is not in force yet")

    kubectl("apply", "-f", "-", stdin=json.dumps(configuration))
    try:
        return eventually(refusal, 20)
    finally:
        kubectl("delete", "validatingwebhookconfiguration", "test")


def assert_apiserver_calls_out():
    """The site has no webhook, so its 404 shows that the proxy was used, and trusted."""
    seen = len(proxy_log())
    assert "could not find the requested resource" in refusal_by_webhook({"url": "https://ghcr.io/hook"})
    assert ("10.99.0.11", "3130") in [(row.client, row.port) for row in proxy_log()[seen:] if "/hook" in row.url]
