import tomllib
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.portside.k8s.plugins.module_utils._model.base import masking, urls
from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.proxy import mirrors
from ansible_collections.portside.k8s.plugins.module_utils._model.releases import choices, images


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://github.com/a/b", "https://m.example.com/gh/a/b"),
        ("https://github.company.com/a", "https://github.company.com/a"),
        ("http://github.com/a", "http://github.com/a"),
    ],
)
@pytest.mark.parametrize(
    "table", [{"https://github.com/": "https://m.example.com/gh"}, {" GitHub.com": "m.example.com/gh/\n"}]
)
def test_a_prefix_ends_where_a_part_of_the_url_ends(table, url, expected):
    assert mirrors.rewritten(url, mirrors.for_downloads(table)) == expected


@pytest.mark.parametrize(
    "written",
    [
        {"docker.io": "https://a.example.com, b.example.com/"},
        {"https://index.docker.io/": ["a.example.com", {"url": "https://b.example.com"}]},
        "{'docker.io': ['a.example.com', 'b.example.com']}",
    ],
)
def test_spellings_of_a_registrys_mirrors(written):
    assert mirrors.for_registries(written) == {"docker.io": ["https://a.example.com", "https://b.example.com"]}


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"docker.io": "https://me:hun/ter@m.example.com"}, "ambiguous"),
        ({"docker.io": {"url": "m.example.com", "password": "hunter"}}, "both username and password"),
        ({"docker.io": {"url": "m.example.com", "pasword": "hunter"}}, "Did you mean password"),
        ({"docker.io": "ftp://me:hunter@m.example.com"}, "expected a URL"),
        ({"../etc": "m.example.com"}, "not a registry"),
        ({"..": "m.example.com"}, "not a registry"),
        (["https://me:hunter@m.example.com"], "expected a mapping"),
    ],
)
def test_a_bad_mirror_is_refused_without_its_password(written, message):
    with pytest.raises(PortsideError, match=message) as caught:
        mirrors.for_registries(written)
    assert "hun" not in str(caught.value)


@given(st.text(min_size=1).filter(lambda text: text == text.rstrip("\r\n")))
def test_any_password_reaches_containerds_file_and_no_diff(password):
    table = mirrors.for_registries({"*": {"url": "m.example.com/v2/hub", "username": "me", "password": password}})
    assert mirrors.for_registries(table) == table
    assert urls.parse(table["_default"][0]).password == password
    text = mirrors.hosts_file(table["_default"])
    host = tomllib.loads(text)["host"]["https://m.example.com/v2/hub"]
    assert host["override_path"]
    assert host["header"]["Authorization"] not in masking.text(text)


@given(st.lists(st.sampled_from([*"a.:@/#%[] 1?", "https://", "%40", "::1"])).map("".join))
def test_any_text_is_refused_or_is_a_stable_mirror(text):
    table = None
    with suppress(PortsideError):
        table = mirrors.for_downloads({"a.example.com": text})
    if table:
        assert mirrors.for_downloads(table) == table


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("m.example.com:5000/proxy", "m.example.com:5000/proxy:v3"),
        ("m.example.com/proxy:mine", "m.example.com/proxy:mine"),
        (f"traefik@sha256:{'0' * 64}", f"docker.io/library/traefik@sha256:{'0' * 64}"),
    ],
)
def test_an_image_without_a_tag_gets_the_defaults(written, expected):
    assert images.chosen(written, "docker.io/library/traefik:v3") == expected


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"etcd": "m.example.com/my-etcd"}, "Copy the image to m.example.com/etcd"),
        (
            {"apiserver": "m.example.com/kube-apiserver:v1.1.1"},
            "Copy the image to m.example.com/kube-apiserver:v1.34.3",
        ),
        ({"kube-proxy": "m.example.com/kube-proxy"}, "from one repository"),
        ({"trafik": "traefik"}, "Did you mean traefik"),
        ({"pause": "https://m.example.com/pause"}, "no scheme"),
    ],
)
def test_an_image_that_would_not_run_is_refused(written, message):
    with pytest.raises(PortsideError, match=message):
        images.for_kubeadm(choices.image_references(written), "1.34.3")
