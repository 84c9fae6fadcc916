import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.proxy import certificates
from tests.lab import pki


@pytest.fixture(scope="module")
def pems(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pki")
    for name in ("a.crt", "b.crt"):
        pki.make_ca(folder / name)
    return [(folder / name).read_text() for name in ("a.crt", "b.crt", "a.key")]


@pytest.mark.parametrize(
    "saved",
    [
        lambda a, b: [a, b, a, None],
        lambda a, b: f"\ufeffsubject=CN=a\n{a}\n# another\n{b}".replace("\n", "\r\n"),
        lambda a, b: [a.replace("\n", " "), b.replace("\n", "\\n")],
        lambda a, b: str([a, b]),
    ],
    ids=["list", "bundle from Windows", "folded and escaped", "list as a string"],
)
def test_every_spelling_gives_the_same_certificates(pems, saved):
    assert certificates.normalise(saved(*pems[:2])) == pems[:2]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (lambda pem, key: pem + key, "private key"),
        (lambda pem, key: pem[:200], "lacks its END line"),
        (lambda pem, key: pem[:100] + pem[165:], "damaged"),
        (lambda pem, key: "files/ca.crt", "not a file's name"),
    ],
)
def test_what_is_no_certificate_is_refused_without_being_printed(pems, saved, message):
    with pytest.raises(PortsideError, match=message) as caught:
        certificates.normalise(saved(pems[0], pems[2]))
    assert pems[2].splitlines()[2] not in str(caught.value)
