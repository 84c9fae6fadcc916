"""What the control plane demands of the files that its flags name. It finds out itself only once it restarts."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from ..base import documents, masking, values
from ..base.errors import PortsideError, not_one_of
from ..base.values import Json, dig
from . import encryption

_OF_SERVER = r"apiserver(\.config)?\.k8s\.io/v1(alpha1|beta1)?"
# By flag: the document's kind, a pattern for its apiVersion, and the one to write.
KINDS = {
    "audit-policy-file": ("Policy", r"audit\.k8s\.io/v1", "audit.k8s.io/v1"),
    "encryption-provider-config": (
        "EncryptionConfiguration",
        r"apiserver\.config\.k8s\.io/v1",
        "apiserver.config.k8s.io/v1",
    ),
    "admission-control-config-file": ("AdmissionConfiguration", _OF_SERVER, "apiserver.config.k8s.io/v1"),
    "authentication-config": ("AuthenticationConfiguration", _OF_SERVER, "apiserver.config.k8s.io/v1beta1"),
    "authorization-config": ("AuthorizationConfiguration", _OF_SERVER, "apiserver.config.k8s.io/v1"),
    "config": ("KubeSchedulerConfiguration", r"kubescheduler\.config\.k8s\.io/v1", "kubescheduler.config.k8s.io/v1"),
}
_LEVELS = ("None", "Metadata", "Request", "RequestResponse")
_STAGES = ("RequestReceived", "ResponseStarted", "ResponseComplete", "Panic")
_ENTRIES = {"EventRateLimit": "EventRateLimit", "ImagePolicyWebhook": "ImagePolicyWebhook|imagePolicy"}
_KEY_SIZES = {"aescbc": (16, 24, 32), "aesgcm": (16, 24, 32), "secretbox": (32,)}
_SCHEDULER_KUBECONFIG = "clientConnection: {kubeconfig: /etc/kubernetes/scheduler.conf}"


def problems(flag: str, content: str) -> Iterator[str]:
    """A sentence for each reason why the component would not start with this file."""
    if flag not in KINDS:
        return
    try:
        document = next(iter(documents.read(content)), {})
    except PortsideError as error:
        yield from error.args
        return
    kind, versions, version = KINDS[flag]
    # An admission file without a kind is in an old form, which the server hands to its plugins as it is.
    if flag == "admission-control-config-file" and "kind" not in document:
        return
    if (kind, document.get("kind"), document.get("apiVersion")) == (
        "EncryptionConfiguration",
        "EncryptionConfig",
        "v1",
    ):
        document = {**document, "kind": kind, "apiVersion": version}  # the old names, which the server still takes
    for key, pattern, wanted in (("kind", kind, kind), ("apiVersion", versions, version)):
        if not re.fullmatch(pattern, str(document.get(key))):
            written = json.dumps(masking.tree(document.get(key)))
            yield f"its {key} is {written}, which {flag} does not take. Write {wanted}."
    if kind == "Policy":
        yield from _of_audit_policy(document)
    if kind == "EncryptionConfiguration":
        yield from _of_keys(content)
    if kind == "KubeSchedulerConfiguration" and not dig(document, "clientConnection", "kubeconfig"):
        yield f"with it, the scheduler ignores its flag kubeconfig. Add {_SCHEDULER_KUBECONFIG}."


def _of_audit_policy(policy: Json) -> Iterator[str]:
    rules = policy.get("rules")
    if not rules or not isinstance(rules, list):
        yield "it has no list of rules. Write it like rules: [{level: Metadata}]."
        return
    for number, rule in enumerate(rules, start=1):
        if dig(rule, "level") not in _LEVELS:
            yield f"rule {number}: the level {not_one_of(str(dig(rule, 'level', default='')), _LEVELS)}"
        if not all(isinstance(each, dict) for each in values.items(dig(rule, "resources"))):
            yield f'rule {number}: resources is a list of groups. Write it like [{{group: "", resources: [secrets]}}].'
    for listed in (dig(each, "omitStages", default=[]) for each in (policy, *rules)):
        for stage in listed if isinstance(listed, list) else [listed]:
            if stage not in _STAGES:
                yield f"omitStages: {not_one_of(str(stage), _STAGES)}"


def _of_keys(content: str) -> Iterator[str]:
    with suppress(PortsideError):  # the node says so, where it compares the keys
        for name, provider, secret in sorted(encryption.all_keys(content)):
            sizes = _KEY_SIZES.get(provider, ())
            if sizes and len(secret.strip().rstrip("=")) * 3 // 4 not in sizes:
                yield f"the key {name} does not have 32 bytes. Make one with `head -c 32 /dev/urandom | base64`."


def unconfigured_plugins(enabled: Iterable[str], content: str) -> list[str]:
    """Those of the admission plugins that do not start without an entry, and that this file does not name."""
    return [name for name in enabled if name in _ENTRIES and not re.search(_ENTRIES[name], content)]


def servers(flag: str, content: str) -> list[str]:
    """The URLs that the API server calls because of this file: an issuer's or a webhook's."""
    is_read = flag == "authentication-config" or flag.endswith("webhook-config-file")
    return (
        re.findall(r"""\b(?:url|discoveryURL|server)"?\s*:\s*["']?(https://[^\s"',}]+)""", content) if is_read else []
    )
