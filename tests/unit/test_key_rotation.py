"""The plans for the key of Secrets on three control planes."""

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.plugin_utils.cluster import encrypting, restoring
from ansible_collections.portside.k8s.plugins.plugin_utils.cluster.desired_state import DesiredState
from tests.unit.test_cluster_life import BACKUP, DEAD, planned

PLANES = ("cp1", "cp2", "cp3")


def with_keys(*names, **facts):
    own = {"encryption": "rewrite", **facts}
    return {host: {**own, "encryption_keys": each.split()} for host, each in zip(PLANES, names, strict=False)}


def rotate(inventory, facts, in_play):
    return encrypting.plan_rotation(inventory, facts, in_play, DesiredState(inventory.cluster))


@pytest.mark.parametrize(
    ("names", "name", "source"),
    [
        (("key1", "key1", "key1"), "key2", "cp1"),
        (("key9", "key9", "key9"), "key10", "cp1"),
        (("key9", "key9 key10", "key9"), "key10", "cp2"),
        (("key2 key1", "key1 key2", "key1 key2"), "key2", "cp1"),
        (("key2", "key2", "key2 key1"), "key2", "cp1"),
    ],
)
def test_a_rotation_that_has_begun_keeps_its_key(names, name, source):
    assert planned(rotate, with_keys(*names))["rotation"] == {"name": name, "source": source}


def test_a_control_plane_that_was_interrupted_goes_first():
    hosts = with_keys("key1 key2", "key1 key2", "key1")
    hosts["cp2"]["is_interrupted"] = True
    assert planned(rotate, hosts)["control_planes"] == ["cp2", "cp1", "cp3"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"hosts": {}}, "has no key to rotate"),
        ({"apiserver_args": {"encryption-provider-config": "/etc/keys.yaml"}}, "in your own encryption-provider"),
        ({"limit": ["cp1", "cp2"]}, "needs cp3"),
        ({"order": ("cp1", "cp2", "w1")}, "needs cp3"),
        ({"hosts": {**with_keys("key1", "key1"), "cp3": DEAD}}, "needs cp3"),
        ({"hosts": with_keys("key1", "key1")}, "cp3: it does not encrypt Secrets yet"),
        ({"hosts": with_keys("key1", "key1", "")}, "cp3: .* is damaged"),
        ({"hosts": with_keys("key1", "key1", "key1", upgrading_to="1.35.0")}, "an upgrade was interrupted"),
    ],
)
def test_what_could_lose_a_secret_is_refused(arguments, message):
    with pytest.raises(PortsideError, match=message):
        planned(rotate, **{"hosts": with_keys("key1", "key1", "key1"), **arguments})


def test_site_warns_of_an_unfinished_rotation_and_leaves_the_keys_alone():
    plan = planned(hosts=with_keys("key1 key2", "key1", "key1"), encrypt_secrets=True)
    assert ("is unfinished" in " ".join(plan["warnings"]), plan["encryption"]) == (True, None)


@pytest.mark.parametrize("settings", [{}, {"allow_irreversible": True}])
def test_secrets_stay_encrypted_once_the_profile_is_off(settings):
    plan = planned(hosts=with_keys("key1", "key1", "key1", keeps_encryption=True), **settings)
    assert (plan["cluster"]["encrypt_secrets"], plan["encryption"], plan["keeps_encryption"]) == (True, None, True)


def test_only_an_explicit_false_then_decrypts_them():
    hosts = with_keys("key1", "key1", "key1", keeps_encryption=True)
    with pytest.raises(PortsideError, match="portside_allow_irreversible"):
        planned(hosts=hosts, encrypt_secrets=False)
    plan = planned(hosts=hosts, encrypt_secrets=False, allow_irreversible=True)
    assert (list(plan["encryption"]["stages"]), plan["keeps_encryption"]) == (["read", "rewrite", "drop"], False)


def test_a_backup_of_such_a_cluster_is_restored_without_the_setting():
    def restore(is_kept):
        backup = {
            **BACKUP,
            "encryption_file": "/etc/kubernetes/pki/portside-encryption.json",
            "keeps_encryption": is_kept,
        }
        return planned(lambda *arguments: restoring.plan(*arguments, backup))

    assert restore(True)["cluster"]["encrypt_secrets"]
    with pytest.raises(PortsideError, match="Set portside_encrypt_secrets: true"):
        restore(False)
