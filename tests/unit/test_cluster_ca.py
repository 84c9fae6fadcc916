"""The company's CA as a setting, in the plans of a cluster's life, and in two clusters at once."""

import base64
import json
from functools import partial

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from ansible_collections.portside.k8s.plugins.module_utils._model.kubeadm import cluster_ca
from ansible_collections.portside.k8s.plugins.plugin_utils.cluster import operating, restoring
from ansible_collections.portside.k8s.plugins.plugin_utils.cluster.desired_state import DesiredState
from tests.support.company import IS_CA, issue, key_usage
from tests.support.inventories import effective_settings, plan, read, said
from tests.unit.test_cluster_life import ADDRESSES, BACKUP, BLANK, planned, remove
from tests.unit.test_whose_hosts import refusal, reset

ROOT = issue("CN=Root")
MIDDLE = issue("CN=Middle", ROOT)
OWN = issue("CN=Cluster", MIDDLE)
CHAIN = OWN.setting(MIDDLE, ROOT)
ENDING = issue("CN=Cluster", ROOT, days=(-1, 364))
SERVER_ONLY = x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.SERVER_AUTH])
BOTH = x509.ExtendedKeyUsage([*SERVER_ONLY, x509.ExtendedKeyUsageOID.CLIENT_AUTH])


def flawed(**options):
    return issue("CN=Cluster", ROOT, **options).setting(ROOT)


def key_as(form, password=None):
    encryption = serialization.BestAvailableEncryption(password) if password else serialization.NoEncryption()
    return OWN.private.private_bytes(
        serialization.Encoding.PEM, getattr(serialization.PrivateFormat, form), encryption
    ).decode()


FORMS = {
    "root first": {**CHAIN, "cert": ROOT.cert + MIDDLE.cert + OWN.cert},
    "shuffled, with a stranger": {**CHAIN, "cert": MIDDLE.cert + issue("CN=Other").cert + OWN.cert + ROOT.cert},
    "beside its expired certificate": {
        **CHAIN,
        "cert": issue("CN=Cluster", MIDDLE, (-9, -1), OWN.private).cert + CHAIN["cert"],
    },
    "a list": {**CHAIN, "cert": [ROOT.cert, OWN.cert, MIDDLE.cert]},
    "from Windows": {name: "\ufeffBag Attributes\r\n" + text.replace("\n", "\r\n") for name, text in CHAIN.items()},
    "folded": {name: text.replace("\n", " ") for name, text in CHAIN.items()},
    "base64": {name: base64.b64encode(text.encode()).decode() for name, text in CHAIN.items()},
    "one file for both": dict.fromkeys(CHAIN, CHAIN["key"] + CHAIN["cert"]),
    "JSON": json.dumps(CHAIN),
}
MISTAKES = {
    "wrong key": ({**CHAIN, "key": ENDING.key}, "belongs to no certificate in cert"),
    "key of another type": (
        {**CHAIN, "key": flawed(key=rsa.generate_private_key(65537, 2048))["key"]},
        "belongs to no",
    ),
    "cut key": ({**CHAIN, "key": OWN.key.replace(OWN.key.splitlines()[1], "")}, "the key is damaged"),
    "no extension": (flawed(extensions=[]), "is no CA"),
    "CA:FALSE": (flawed(extensions=[x509.BasicConstraints(False, None)]), "is no CA"),
    "key usage": (flawed(extensions=[IS_CA, key_usage(False)]), "may not sign certificates"),
    "for servers": (flawed(extensions=[IS_CA, SERVER_ONLY]), "lacks serverAuth or clientAuth"),
    "Ed25519": (flawed(key=ed25519.Ed25519PrivateKey.generate()), "of a type or size"),
    "secp256k1": (flawed(key=ec.generate_private_key(ec.SECP256K1())), "of a type or size"),
    "short RSA": (flawed(key=rsa.generate_private_key(65537, 1024)), "at least 2048 bits"),
    "passphrase": ({**CHAIN, "key": key_as("PKCS8", b"x")}, "key: it has a passphrase"),
    "old passphrase": ({**CHAIN, "key": key_as("TraditionalOpenSSL", b"x")}, "key: it has a passphrase"),
    "swapped": ({"cert": OWN.key, "key": OWN.cert}, "Swap them"),
    "certificate's name": ({**CHAIN, "cert": "files/ca.crt"}, "not a file's name"),
    "key's name": ({**CHAIN, "key": "~/ca.key"}, "not a file's name"),
    "one name": ("files/ca.pem", "expected a mapping with the PEM texts cert and key"),
    "one text": (OWN.key + OWN.cert, "expected a mapping"),
    "no key": ({"cert": OWN.cert}, "expected a mapping"),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_chain_is_put_in_order_however_it_is_pasted(form):
    assert effective_settings(cluster_ca=FORMS[form])["cluster_ca"] == {"cert": CHAIN["cert"], "key": "********"}


@pytest.mark.parametrize("extensions", [[IS_CA], [x509.BasicConstraints(True, 0), BOTH]])
def test_a_ca_without_a_key_usage_or_with_both_purposes_passes(extensions):
    assert said(read(cluster_ca=flawed(extensions=extensions))) == ("", "")


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_named_without_the_key(mistake):
    given, words = MISTAKES[mistake]
    problems, _ = said(read(cluster_ca=given))
    assert "portside_cluster_ca: " in problems and words in problems
    assert OWN.key.splitlines()[2] not in problems


@pytest.mark.parametrize(
    ("days", "words"), [((-9, -1), "expired on"), ((1, 900), "is not valid before"), ((-1, 364), "ends within a year")]
)
def test_a_new_cluster_needs_a_ca_for_the_coming_year(days, words):
    assert f"portside_cluster_ca: the CA {words}" in refusal(plan, cluster_ca=flawed(days=days))


def test_the_plan_of_a_first_build_lacks_the_key():
    assert OWN.key.splitlines()[2] not in json.dumps(plan(cluster_ca=flawed(days=(-1, 366), key=OWN.private)))


def on_ca(pair, **differing):
    """The facts of a cluster that was built on that CA."""
    own = {"ca_cert_hash": cluster_ca.key_hash(pair.setting()), "ca_certificate": pair.cert, "cluster_id": "ours"}
    return {host: {**own, **differing.get(host, {})} for host in ADDRESSES}


def restore_of(pair, cluster_id="ours"):
    backup = {**BACKUP, "ca_cert_hash": cluster_ca.key_hash(pair.setting()), "cluster_id": cluster_id}
    return partial(restoring.plan, backup=backup)


def operate(inventory, facts, in_play):
    return operating.plan(inventory, facts, in_play, DesiredState(inventory.cluster))


@pytest.mark.parametrize("given", [CHAIN, OWN.setting(), None])
def test_a_running_cluster_takes_its_own_ca_or_none(given):
    assert planned(hosts=on_ca(OWN), cluster_ca=given)["warnings"] == []


@pytest.mark.parametrize(("key", "words"), [(None, "another CA"), (OWN.private, "another certificate for this key")])
def test_a_running_cluster_refuses_any_other(key, words):
    assert f"the cluster on cp1 has {words}" in refusal(planned, hosts=on_ca(OWN), cluster_ca=flawed(key=key))


def test_a_ca_that_was_put_on_a_bare_host_is_not_replaced():
    found = refusal(plan, {"cp1": {"ca_certificate": ROOT.cert}}, cluster_ca=CHAIN)
    assert "/etc/kubernetes/pki/ca.crt on cp1 has another CA" in found


def test_a_ca_in_its_last_year_stops_no_playbook_of_its_cluster(tmp_path):
    hosts, given = on_ca(ENDING), {"cluster_ca": ENDING.setting()}
    (warning,) = planned(hosts=hosts, **given)["warnings"]
    assert warning.startswith("portside_cluster_ca: the CA ends within a year")
    assert planned(operate, hosts, **given)["members"] == list(ADDRESSES)
    assert reset(tmp_path, hosts, **given)
    assert planned(restore_of(ENDING), dict.fromkeys(ADDRESSES, BLANK), **given)["cleared"] == list(ADDRESSES)


def test_a_restore_refuses_another_ca_than_the_backups():
    found = refusal(planned, restore_of(ENDING), dict.fromkeys(ADDRESSES, BLANK), cluster_ca=CHAIN)
    assert found.startswith("portside_cluster_ca: the backup has another CA")


@pytest.mark.parametrize("playbook", ["site", "reset", "restore", "remove_node"])
def test_a_host_of_another_cluster_with_the_same_ca_is_refused(tmp_path, playbook):
    call = {
        "site": planned,
        "reset": partial(reset, tmp_path),
        "restore": partial(planned, restore_of(OWN)),
        "remove_node": partial(planned, remove, remove_nodes="w2"),
    }[playbook]
    found = refusal(call, hosts=on_ca(OWN, w2={"cluster_id": "theirs"}))
    assert found.startswith("w2: it belongs to ") and "ID theirs)" in found
    assert call(hosts=on_ca(OWN, w2={"cluster_id": None}))


def test_the_backup_of_another_cluster_with_the_same_ca_is_refused():
    found = refusal(planned, restore_of(OWN, "theirs"), on_ca(OWN))
    assert "another cluster than the backup" in found and "ID ours)" in found and "ID theirs)" in found
