"""The rows of diagnose.yml and the quick check, against squid."""

import socket

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._host.proxy import probe, web
from ansible_collections.portside.k8s.plugins.module_utils._host.system import state
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.proxy import needs
from ansible_collections.portside.k8s.plugins.module_utils._model.proxy.needs import Need
from ansible_collections.portside.k8s.plugins.module_utils._model.proxy.proxy import ProxySettings
from ansible_collections.portside.k8s.plugins.module_utils._ops.node import registry_mirrors
from ansible_collections.portside.k8s.plugins.module_utils._ops.plan import Plan
from ansible_collections.portside.k8s.plugins.module_utils._ops.proxy import reachability
from ansible_collections.portside.k8s.plugins.plugin_utils.support import diagnosis
from tests.support.playbooks import eventually
from tests.support.servers import FORBIDDEN_SITE, SITE, free_port


@pytest.fixture(autouse=True)
def a_bare_and_impatient_node(monkeypatch, tmp_path):
    monkeypatch.setattr(state, "FOLDER", tmp_path / "state")
    monkeypatch.setattr(registry_mirrors, "FOLDER", tmp_path / "certs.d")
    monkeypatch.setattr(web, "FIRST_PAUSE_SECONDS", 0)
    monkeypatch.setattr(probe, "QUICK_SECONDS", 3)
    monkeypatch.setattr(probe, "PATIENT_SECONDS", 3)
    monkeypatch.setattr(probe.request, "ANSWER_SECONDS", 3)


def report(urls, **options):
    return reachability.report([Need("test", (url,)) for url in urls], ProxySettings().updated(options))


def require(need, **options):
    result = Plan()
    reachability.require(result, [need], ProxySettings().updated(options), {})
    return result.warnings


def test_each_outcome_has_its_name(squid, site):
    site.pages.update({"/file": b"content", "/login": b"<html>Log in</html>"})
    with socket.create_server(("127.0.0.1", 0)) as mute:
        expected = {
            f"{site.https}/file": "ok",
            f"{site.https}/gone": "404",
            f"{site.http}/login": "interception page",
            f"https://{FORBIDDEN_SITE}/": "403",
            f"http://{FORBIDDEN_SITE}/": "403",
            "http://unknown.example.com/": "name lookup",
            f"http://{SITE}:{free_port()}/": "connection",
            f"http://127.0.0.1:{free_port()}/": "connection",
            f"http://127.0.0.1:{mute.getsockname()[1]}/": "time-out",
        }
        found = report(expected, no_proxy="127.0.0.0/8", **squid.options)
    assert {row["url"]: row["outcome"] for row in found["requests"]} == expected
    assert [(row["proxy"], row["rule"]) for row in found["requests"][::4]] == [
        (squid.options["https_proxy"], "https_proxy"),
        (squid.options["http_proxy"], "http_proxy"),
        (None, "127.0.0.0/8 in no_proxy"),
    ]
    assert found["hosts_to_allow"] == [SITE, FORBIDDEN_SITE, "unknown.example.com"]


def test_many_urls_and_two_proxies_try_a_wrong_password_once(squid, site):
    before = len(squid.requests())
    urls = [f"{base}/{number}" for base in (site.https, site.http) for number in range(10)]
    found = report(urls, **{**squid.options, "proxy_password": "wr0ng"})
    assert {row["outcome"] for row in found["requests"]} == {"407", "not asked"}

    def once():
        assert [status for status, _, _ in squid.requests()[before:]] == ["407"]

    eventually(once, 5)


def test_a_registrys_token_service_is_asked_and_named_too(squid, site):
    challenge = {"WWW-Authenticate": f'Bearer realm="https://{FORBIDDEN_SITE}/token",service="registry"'}
    site.pages["/v2/app/manifests/1"] = (401, challenge, b"")
    need = needs.for_image(f"{site.https.removeprefix('https://')}/app:1", {}, pending=True)
    found = reachability.report([need], ProxySettings().updated(squid.options))
    assert [row["outcome"] for row in found["requests"]] == ["403"]
    assert found["hosts_to_allow"] == [SITE, FORBIDDEN_SITE]


def test_the_quick_check_fails_only_on_what_the_run_needs(squid, site):
    site.pages["/file"] = b"content"
    blocked, good = f"https://{FORBIDDEN_SITE}/file", f"{site.https}/file"
    with pytest.raises(PortsideError, match=r"(?s)403.*Nothing was changed"):
        require(Need("test", (blocked,), pending=True), **squid.options)
    assert "403" in require(Need("test", (blocked,)), **squid.options)[0]
    assert "403" in require(Need("test", (blocked, good), pending=True), **squid.options)[0]


def test_a_run_that_fetches_and_changes_nothing_works_while_the_proxy_is_down(site):
    options = {"https_proxy": f"http://127.0.0.1:{free_port()}"}
    need = Need("test", (f"{site.https}/file",))
    with pytest.raises(PortsideError, match="the proxy is unreachable"):
        require(need, **options)
    state.save(state.PROXY, {"settings": options})
    assert require(need, **options) == []


def test_the_report_has_no_credentials_and_shows_a_node_that_is_down(site):
    found = report([site.by_address.replace("://", "://user:secret@") + "/file?key=secret"])
    results = {"w1": {**found, "differences": [], "no_proxy_limits": []}, "w2": {"msg": "No route\nto host"}}
    text = diagnosis.text(results)
    assert text.splitlines()[1].split() == ["w1", "404", "direct", "no", "http_proxy", f"{site.by_address}/file"]
    assert "w2: No route to host" in text
    assert "2 problems found" in text
    assert "secret" not in text
