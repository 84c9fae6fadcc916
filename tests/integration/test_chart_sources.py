"""Charts from a repository, from a real registry and from an archive, through a real squid."""

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.base.urls import basic_auth
from ansible_collections.portside.k8s.plugins.module_utils._ops.helm import helm_release
from tests.lab.layout import MIRROR_PASSWORD, MIRROR_USER
from tests.lab.shell import run
from tests.support import charts, servers
from tests.support.playbooks import eventually

LOGIN = {"username": MIRROR_USER, "password": MIRROR_PASSWORD}


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    place = tmp_path_factory.mktemp("charts")
    return [charts.archive(place, version) for version in ("1.0.0", "1.1.0+build.2")]


@pytest.fixture(scope="module")
def registry(tmp_path_factory, ca, archives):
    with servers.registry(tmp_path_factory.mktemp("registry"), ca) as port:
        for archive in archives:
            login = [f"--{name}={value}" for name, value in LOGIN.items()]
            run("helm", "push", archive, f"oci://127.0.0.1:{port}/charts", f"--ca-file={ca}", *login)
        yield f"{servers.SITE}:{port}"


@pytest.fixture
def release(operate, namespace, squid, ca, core):
    def call(**options):
        usual = {"namespace": namespace, "ca_certificates": ca.read_text(), **squid.options}
        result = operate("helm_release", helm_release.plan, **{**usual, **options})
        return result["changed"], core.read_namespaced_config_map("shop", namespace).data["version"]

    return call


@pytest.fixture
def repository(site, archives):
    """`repository(url)` serves an index that has the archives at that URL, or beside it."""

    def serve(*url):
        index = charts.index(archives[0].parent, *(f"--url={each}" for each in url))
        site.pages.update({f"/stable/{path.name}": path.read_bytes() for path in (index, *archives)})
        return {"repo": f"{site.https}/stable", "chart": "shop"}

    return serve


def test_a_repository_is_asked_only_for_a_change(release, repository, site):
    source = repository()
    assert release(**source, version="v1.0.0", **LOGIN) == (True, "1.0.0")
    assert [each["Authorization"] for each in site.seen] == [basic_auth(*LOGIN.values())] * 2
    site.pages.clear()
    assert release(**source, version="1.0.0") == (False, "1.0.0")


def test_the_index_and_the_archive_come_from_their_mirrors_without_the_password(release, repository, site):
    repository("https://files.example.org/releases")
    mirrors = {
        "https://charts.example.org": f"{site.https}/stable",
        "https://files.example.org/releases": f"{site.https}/stable",
    }
    found = release(
        chart="example/shop", repo="https://charts.example.org/", version="1.0.0", download_mirrors=mirrors, **LOGIN
    )
    assert found == (True, "1.0.0")
    assert [each["Authorization"] for each in site.seen] == [None, None]


def test_the_password_does_not_follow_the_index_to_another_site(release, repository, site):
    source = repository(site.https.replace(servers.SITE, "127.0.0.1") + "/stable")
    release(**source, version="1.0.0", **LOGIN)
    assert [bool(each["Authorization"]) for each in site.seen] == [True, False]


def test_what_a_repository_lacks_or_has_damaged_is_named(release, repository, site):
    source = repository()
    with pytest.raises(PortsideError, match=r"no version 2\.0\.0 of shop\. It lists 1\.1\.0\+build\.2, 1\.0\.0"):
        release(**source, version="2.0.0")
    with pytest.raises(PortsideError, match=r"no chart shopp\. Did you mean shop"):
        release(**{**source, "chart": "shopp"}, version="1.0.0")
    site.pages["/stable/shop-1.0.0.tgz"] += b"x"
    with pytest.raises(PortsideError, match="checksum mismatch"):
        release(**source, version="1.0.0")


def test_an_archive_may_be_a_file_or_a_url(release, repository, archives):
    assert release(chart=str(archives[1])) == (True, "1.1.0+build.2")
    assert release(chart=f"{repository()['repo']}/shop-1.0.0.tgz") == (True, "1.0.0")
    with pytest.raises(PortsideError, match=r"has the version 1\.1\.0\+build\.2, not 1\.0\.0"):
        release(chart=str(archives[1]), version="1.0.0")


def test_a_registry_is_reached_through_the_proxy_with_its_password(release, registry, squid):
    with pytest.raises(PortsideError, match=r"through the proxy .*(401|nauthorized)") as error:
        release(chart=f"oci://{registry}/charts/shop", version="1.0.0", username=MIRROR_USER, password="wrong-password")
    assert "wrong-password" not in str(error.value)
    assert release(chart=f"oci://{registry}/charts/shop", version="1.0.0", **LOGIN) == (True, "1.0.0")
    assert release(chart="shop", repo=f"oci://{registry}/charts", version="1.0.0", **LOGIN) == (False, "1.0.0")
    assert release(chart=f"oci://{registry}/charts/shop:1.1.0_build.2", **LOGIN) == (True, "1.1.0+build.2")

    def is_logged():
        assert ("200", registry, squid.ports[1]) in squid.requests()

    eventually(is_logged, 10)


def test_a_registrys_mirror_is_asked_first_with_its_own_password(release, registry):
    mirrors = {
        "registry.example.org": [f"https://{registry}/v2/empty", {"url": f"https://{registry}/v2/charts", **LOGIN}]
    }
    assert release(chart="oci://registry.example.org/shop", version="1.0.0", registry_mirrors=mirrors) == (
        True,
        "1.0.0",
    )


def test_an_index_may_lead_to_a_registry(release, registry, site):
    site.pages["/index.yaml"] = (
        b'{"entries": {"shop": [{"version": "1.0.0", "urls": ["oci://registry.example.org/shop:1.0.0"]}]}}'
    )
    mirrors = {"*": {"url": f"https://{registry}/v2/charts", **LOGIN}}
    assert release(chart="shop", repo=site.https, version="1.0.0", registry_mirrors=mirrors) == (True, "1.0.0")
