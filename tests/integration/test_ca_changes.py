"""CAs that come and go, against squid and a site that one of them has signed. The plans are never executed."""

from dataclasses import asdict

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._host.proxy import trust
from ansible_collections.portside.k8s.plugins.module_utils._host.system import state
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.proxy import certificates
from ansible_collections.portside.k8s.plugins.module_utils._model.proxy.needs import SITE, Need
from ansible_collections.portside.k8s.plugins.module_utils._model.proxy.proxy import ProxySettings
from ansible_collections.portside.k8s.plugins.module_utils._ops.node import registry_mirrors
from ansible_collections.portside.k8s.plugins.module_utils._ops.plan import Plan
from ansible_collections.portside.k8s.plugins.module_utils._ops.proxy import node_proxy, reachability
from tests.support import dated, inventories

VALID, EXPIRED, EARLY = (dated.pair(*years)["cert"] for years in ((2020, 2090), (1999, 2020), (2090, 2091)))


@pytest.fixture
def holding(monkeypatch, tmp_path, site, squid):
    """Give a node, which has the proxy, these CAs."""
    store = trust.Store(tmp_path / "anchors", tmp_path / "bundle.pem", ("true",))
    store.anchors.mkdir()
    monkeypatch.setattr(trust, "store", lambda: store)
    monkeypatch.setattr(state, "FOLDER", tmp_path / "state")
    monkeypatch.setattr(registry_mirrors, "FOLDER", tmp_path / "certs.d")
    monkeypatch.setattr(node_proxy, "_write", lambda *_: None)
    monkeypatch.setenv("SSL_CERT_FILE", str(store.bundle))

    def put(*pems):
        for pem in pems:
            store.path(pem).write_text(pem)
        store.bundle.write_text(dated.pair(2020, 2090)["cert"] + "".join(pems))
        settings = ProxySettings().updated({**squid.options, "ca_certificates": list(pems)})
        state.save(state.PROXY, {"settings": asdict(settings)})

    return put


def module(**options):
    return node_proxy.plan({"state": "present", "cluster_no_proxy": [], **options}).warnings


def quick_check(urls, pems, *allowed):
    settings = node_proxy.stored().updated({"ca_certificates": pems, "no_proxy": "127.0.0.1"})
    reachability.require(result := Plan(), [Need("test", urls, SITE)], settings, {}, *allowed)
    return result.warnings


@pytest.mark.parametrize("way", ["alone", "before another mirror", "after another mirror"])
def test_the_quick_check_keeps_a_ca_that_is_needed(holding, ca, site, way):
    holding(ca.read_text(), VALID)
    urls = {"alone": (site.https,), "before another mirror": (site.https, site.by_address)}
    urls = urls.get(way, (site.by_address, site.https))
    with pytest.raises(PortsideError, match=r"still needed for downloads\.example\.com.*Nothing was changed"):
        quick_check(urls, [VALID])
    assert "unknown CA" in quick_check(urls, [VALID], True)[-1]
    assert quick_check(urls, [ca.read_text()]) == []


def test_the_module_keeps_a_ca_that_is_needed(holding, ca, site):
    holding(ca.read_text(), VALID)
    for urls in ({"check_urls": [site.http, site.https]}, {"download_mirrors": {"https://dl.k8s.io": site.https}}):
        with pytest.raises(PortsideError, match=r"still needed for downloads\.example\.com.*allow_irreversible"):
            module(ca_certificates=[], **urls)
        assert "unknown CA" in module(ca_certificates=[], allow_irreversible=True, **urls)[-1]
        assert module(ca_certificates=[ca.read_text()], **urls) == []


def test_a_ca_that_is_out_of_date_is_refused_where_it_is_new(holding):
    def from_inventory(*entries):
        return module(ca_certificates=inventories.read(ca_certificates=list(entries)).hosts["w1"]["ca_certificates"])

    holding()
    for pem, reason in ((EXPIRED, "expired on 2020-01-01"), (EARLY, "is not valid before 2090-01-01")):
        with pytest.raises(PortsideError, match=f"ca_certificates: the CA .* {reason}"):
            from_inventory(VALID, pem)
        assert reason in from_inventory(VALID + pem)[0]
    holding(EXPIRED)
    assert "expired on 2020-01-01" in from_inventory(EXPIRED)[0]


def test_the_end_of_a_certificate_is_read_in_both_forms_of_a_date():
    assert [certificates.not_after(pem) for pem in (EXPIRED, VALID + EXPIRED)] == [1577836800, 3786912000]


@pytest.mark.parametrize("form", ['["{}"]', '"{}"'])
def test_an_empty_ca_file_is_refused(tmp_path, form):
    (tmp_path / "ca.crt").write_text("\n")
    value = form.format(f"{{{{ lookup('ansible.builtin.file', '{tmp_path}/ca.crt') }}}}")
    text = f"control_plane:\n  hosts:\n    cp1:\n      portside_ca_certificates: {value}\n"
    run = inventories.validated(tmp_path, text, name="hosts.yml", kubernetes_version="1.34.3")
    run.failed_with("portside_ca_certificates: entry 1: it is empty")


def test_an_expired_ingress_certificate_is_refused_before_any_host_changes():
    expired = dated.pair(2019, 2020)
    with pytest.raises(PortsideError, match=r"(?s)ingress_default_certificate: .* expired .*No host was changed"):
        inventories.plan(ingress_default_certificate=expired)
    inventories.plan({"cp1": {"ingress_certificate": expired["cert"]}}, ingress_default_certificate=expired)
