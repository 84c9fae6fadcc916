import base64
import json
import stat
import tarfile
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.portside.k8s.plugins.module_utils._host.health import node_bundle
from ansible_collections.portside.k8s.plugins.module_utils._model.health import scrubbing
from ansible_collections.portside.k8s.plugins.module_utils._ops.plan import Plan
from ansible_collections.portside.k8s.plugins.plugin_utils.support import bundle
from tests.support.inventories import read


def b64(text):
    return base64.b64encode(text.encode()).decode()


@given(
    st.text(st.characters(codec="utf-8", exclude_categories=["C", "Z"]), max_size=6), st.sampled_from(["", "a", "ab"])
)
def test_a_known_password_goes_in_any_encoding(signs, user):
    password = f"Left7{signs}Right7"
    spellings = [password, quote(password, safe=""), quote(quote(password)), json.dumps(password)]
    spellings += [quote(password).replace("%", "%%"), password.encode().hex(), b64(f"{user}:{password}")]
    scrub = scrubbing.Scrubber([password])
    assert {scrub(f"said {each} once").replace('"', "") for each in spellings} == {"said ******** once"}


@pytest.mark.parametrize(
    "text",
    [
        "http://user:hidden@proxy:3128",
        "join with abcdef.hidden0123456789",
        "kubeadm join --certificate-key hidden",
        "--oidc-client-secret=hidden --v=2",
        '{"password": "it is hidden", "user": "a"}',
        r"config=\"{\"password\":\"hidden\"}",
        "Auth:{Username:a Password:hidden Auth: IdentityToken:}",
        "Authorization: Bearer hidden-0123",
        "eyJhbGciOiJSUzI1.hidden.c2ln",
        "GET https://example.com/blob?X-Amz-Signature=hidden",
        "-----BEGIN RSA PRIVATE KEY-----\nhidden\n-----END RSA PRIVATE KEY-----",
        "-----BEGIN PRIVATE KEY-----\nhidden, and cut short",
        "the key's beginning is cut: hidden" + "Ab0+" * 15,
        "container &Container{Name:a,Env:[]EnvVar{EnvVar{Name:X,Value:hidden,},},} start failed",
    ],
)
def test_an_unknown_secret_goes_by_its_shape(text):
    assert "hidden" not in scrubbing.Scrubber([])(text)


def test_what_support_needs_stays():
    text = f"--kubeconfig=/etc/kubernetes/admin.conf --enable-bootstrap-token-auth=true id={'0a' * 32} token: true"
    assert scrubbing.Scrubber(["admin", ""])(text) == text


def test_objects_lose_environments_annotations_and_secret_flags():
    pod = {
        "metadata": {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": "hidden"}},
        "containers": [{"env": [{"name": "ANY", "value": "hidden"}], "image": "shown"}],
        "extraArgs": [{"name": "client-secret", "value": "hidden"}, {"name": "v", "value": "shown"}],
        "auth": {"password": "hidden", "auth": "hidden"},
    }
    text = json.dumps(scrubbing.document(pod))
    assert (text.count("hidden"), text.count("shown"), text.count("ANY")) == (0, 2, 1)


def test_a_nodes_part_is_bounded_and_keeps_the_ends_of_logs(monkeypatch):
    log = "".join(f"line {number}\n" for number in range(100_000))
    monkeypatch.setattr(node_bundle, "_secrets", set)
    monkeypatch.setattr(node_bundle, "_logs", lambda: [("a.log", lambda: log), ("b.log", lambda: log)])
    for name in ("_state", "_configuration", "_cluster"):
        monkeypatch.setattr(node_bundle, name, lambda name=name: [(name, lambda: "whole\n")])
    found = node_bundle.collect(10_000)
    assert 9_900 < sum(map(len, found.values())) <= 10_000
    assert found["_state"] == "whole\n"
    assert all(found[name].endswith("line 99999\n") for name in ("a.log", "b.log"))


def test_the_inventorys_secrets_go_from_what_a_node_returns():
    inventory = read(
        http_proxy="http://proxy.example.com:3128",
        proxy_username="svc",
        proxy_password="first hidden",
        registry_mirrors={"docker.io": {"url": "https://m.example.com", "username": "u", "password": "2nd/hidden"}},
        control_plane_files=[{"dest": "/etc/kubernetes/x/tokens.csv", "content": "third-hidden,alice,1\n"}],
    )
    said = {"../../a.log": f"first%20hidden 2nd/hidden third-hidden {b64('u:2nd/hidden')}."}
    texts = bundle.contents(inventory, {"w1": {"msg": "broken", "bundle": said}})
    assert texts["nodes/w1/a.log"] == "******** ******** ******** ********."
    assert "hidden" not in texts["settings.json"]
    assert json.loads(texts["settings.json"])["every_host"]["proxy_password"] == "********"
    assert "w1: broken" in texts["report.txt"]


def test_the_archive_is_private_and_its_folder_goes_only_when_it_is_gone(tmp_path):
    artifacts = tmp_path / ".portside"
    path = bundle.plan_writing(plan := Plan(), artifacts, None, {"report.txt": "text"})
    assert not artifacts.exists()
    plan.execute()
    assert [stat.S_IMODE(each.stat().st_mode) for each in (artifacts, path)] == [0o700, 0o600]
    with tarfile.open(path) as archive:
        assert [archive.extractfile(each).read() for each in archive] == [b"text"]
    bundle.plan_tidying(plan := Plan(), artifacts)
    assert plan.changes == []
    path.unlink()
    bundle.plan_tidying(plan, artifacts)
    plan.execute()
    assert list(artifacts.iterdir()) == []
