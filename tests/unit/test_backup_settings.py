"""The settings of backups, as people type them."""

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.plugin_utils.inventory.settings import SETTINGS

SSH = "ssh-ed25519 AAAAC3+/z="


@pytest.mark.parametrize(
    "written",
    [
        ["age1one", SSH, "age1two"],
        [["age1one", f"{SSH} ana@laptop"], " age1two\n", "age1one"],
        f"age1one,{SSH},age1two",
        f"['age1one', '{SSH} Ana at work', 'age1two']",
        f"- age1one\n- {SSH}\n- age1two",
        f"\ufeff# team\r\nPublic key: age1one\r\n\r\n{SSH} # age1old\r\n#age1older\r\nage1two",
    ],
)
def test_recipients_are_read_in_any_form(written):
    assert SETTINGS["backup_recipients"].value(written) == ["age1one", SSH, "age1two"]


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("# public key: age1one\nAGE-SECRET-KEY-1HIDDEN", "holds a private key"),
        ("-----BEGIN OPENSSH PRIVATE KEY-----\nHIDDEN", "holds a private key"),
        ("age1one 1HIDDEN", "expected only public keys"),
        ("keys/age1.txt", "lookup"),
        ("ssh-ed25519", "expected only public keys"),
        ("# nobody yet", "expected only public keys"),
        ([""], "expected only public keys"),
    ],
)
def test_anything_else_is_refused_and_not_shown(written, cause):
    with pytest.raises(PortsideError, match=cause) as refusal:
        SETTINGS["backup_recipients"].value(written)
    assert "HIDDEN" not in str(refusal.value)


@pytest.mark.parametrize(("written", "kept"), [(7, 7), (" 07 ", 7), ([7], 7), ("All", "all"), ("", "all")])
def test_keep_is_a_number_or_all(written, kept):
    assert SETTINGS["backup_keep"].value(written) == kept


@pytest.mark.parametrize("written", [0, "0", -1, 1.5, True, False, "7d"])
def test_keep_refuses_what_is_no_number_of_archives(written):
    with pytest.raises(PortsideError, match="Write 1 or more, or all"):
        SETTINGS["backup_keep"].value(written)


@pytest.mark.parametrize(
    "name", ["snapshot", "artifacts_dir", "support_bundle", "validate_output", "offline_bundle", "backup_identity"]
)
def test_a_url_is_not_taken_for_a_path(name):
    assert SETTINGS[name].value("backups/12:00.tar") == "backups/12:00.tar"
    with pytest.raises(PortsideError, match="a path on the controller, not a URL"):
        SETTINGS[name].value("s3://bucket/cluster.tar")
