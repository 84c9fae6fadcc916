"""What the lab's kubelets, etcd and API server really run with."""

import base64
import json

from tests.lab.layout import INVENTORY
from tests.support.cluster import kubectl, on

KUBELET_FIELDS = (
    *("authentication.x509.clientCAFile", "authorization.mode", "authentication.webhook.enabled", "readOnlyPort"),
    *("healthzBindAddress", "healthzPort", "failSwapOn", "syncFrequency", "makeIPTablesUtilChains"),
)


def lab_setting(name):
    return json.loads(INVENTORY.read_text())["all"]["vars"][f"portside_{name}"]


def configz(node):
    return json.loads(kubectl("get", f"--raw=/api/v1/nodes/{node}/proxy/configz"))["kubeletconfig"]


def kubelet_fields(document):
    def value(tree, key, *rest):
        return value(tree[key], *rest) if rest else tree.get(key)

    return [value(document, *path.split(".")) for path in KUBELET_FIELDS]


def secret_in_etcd(name):
    key = base64.b64encode(f"/registry/secrets/default/{name}".encode()).decode()
    login = "--cacert ca.crt --cert healthcheck-client.crt --key healthcheck-client.key"
    script = f"cd /etc/kubernetes/pki/etcd; curl -fsS {login} -d @- https://127.0.0.1:2379/v3/kv/range"
    return base64.b64decode(json.loads(on("cp1", script, stdin=json.dumps({"key": key})))["kvs"][0]["value"])


def served_names():
    script = "openssl s_client -connect 127.0.0.1:6443 </dev/null 2>/dev/null | openssl x509 -noout -ext subjectAltName"
    return {entry.partition(":")[2] for entry in on("cp1", script).splitlines()[1].strip().split(", ")}
