"""The manual's OIDC recipe with a provider behind the proxy, and the names in the controller's kubeconfig."""

import pytest

from tests.lab import pki
from tests.support import identity
from tests.support.cluster import KUBECONFIG, kubectl, on, proxy_log, publish, run, site
from tests.support.playbooks import eventually

URL = "https://login.example.com"


@pytest.fixture(scope="module")
def issuer():
    """The provider, for a cluster that has the manual's settings until the last test has ended."""
    found, settings = identity.Issuer(URL), identity.manual_settings("oidc-groups-claim")
    for path, page in found.pages.items():
        publish(URL + path, page)
    settings["control_plane_files"][0]["src"] = str(pki.PUBLIC_CA)
    before = KUBECONFIG.read_text()
    try:
        site(**settings, **identity.manual_settings("kubeconfig_context")).succeeded()
        yield found
    finally:
        site(prune=True).succeeded()
    assert KUBECONFIG.read_text() == before


@pytest.fixture(scope="module")
def ask(issuer, tmp_path_factory):
    found = identity.team_kubectl(tmp_path_factory.mktemp("team"), KUBECONFIG.read_text())

    def logs_in():
        assert "oidc:ann@example.com" in found(issuer.token(), "auth", "whoami")

    eventually(logs_in)
    return found


def test_the_bound_group_may_do_what_its_role_allows_and_no_more(issuer, ask):
    token = issuer.token("developers")
    assert ask(token, "get", "service", "kubernetes", "-oname") == "service/kubernetes\n"
    assert 'User "oidc:ann@example.com" cannot list resource "secrets"' in ask(token, "get", "secrets")


@pytest.mark.parametrize("group", ["sales", "system:masters"])
def test_another_group_may_not(issuer, ask, group):
    assert "(Forbidden)" in ask(issuer.token(group), "get", "services")


def test_a_token_from_another_key_logs_nobody_in(ask):
    assert "You must be logged in" in ask(identity.Issuer(URL).token("developers"), "get", "services")


def test_the_api_server_has_reached_the_provider_through_the_proxy(ask):
    def is_logged():
        assert ("login.example.com:443", "svc") in [(row.url, row.user) for row in proxy_log()]

    eventually(is_logged, 150)  # a tunnel is logged when it closes


def test_the_context_is_named_on_the_controller_alone(issuer):
    assert kubectl("config", "view", "-ojsonpath={.clusters[*].name} {.users[*].name}") == "staging staging"
    assert "node/cp1" in kubectl("--context=staging", "get", "nodes", "-oname")
    assert "staging" not in on("cp1", "cat /etc/kubernetes/admin.conf")


def test_a_renewal_writes_the_name_too(issuer):
    done = run("playbooks/certificates.yml", "--check", "--diff", kubeconfig_context="production").succeeded()
    assert "+current-context: production" in done.output
