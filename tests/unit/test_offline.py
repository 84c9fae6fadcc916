"""The bundle's file, and the images that objects name."""

import hashlib
import io
import json
import random
import tarfile
from contextlib import nullcontext

import pytest

from ansible_collections.portside.k8s.plugins.module_utils._model.base.errors import PortsideError
from ansible_collections.portside.k8s.plugins.module_utils._model.kube import image_uses
from ansible_collections.portside.k8s.plugins.module_utils._model.releases import images, versions
from ansible_collections.portside.k8s.plugins.plugin_utils.offline import bundle_file

CONTENTS = {hashlib.sha256(each).hexdigest(): each for each in (b"a" * 700, b"b" * 1500)}
INDEX = {
    "architectures": ["amd64"],
    "files": dict(zip(("one", "two"), CONTENTS, strict=True)),
    "images": {},
    "packages": {},
}
DIGEST = "sha256:" + "0" * 64


@pytest.fixture
def path(tmp_path):
    bundle_file.write(tmp_path / "bundle.tar", INDEX, lambda digest: nullcontext(io.BytesIO(CONTENTS[digest])))
    return tmp_path / "bundle.tar"


def test_a_changed_byte_or_a_cut_is_refused_unless_every_content_is_whole(path):
    sound, chance, refused = path.read_bytes(), random.Random(1), 0
    used = len(sound.rstrip(b"\0"))
    for place in (chance.randrange(used) for _ in range(150)):
        for damaged in (sound[:place], sound[:place] + bytes([sound[place] ^ 1]) + sound[place + 1 :]):
            path.write_bytes(damaged)
            try:
                (bundle := bundle_file.Bundle(path)).verify()
            except PortsideError as error:
                refused += "damaged" in str(error)
                continue
            assert bundle.index == INDEX
            for digest, content in CONTENTS.items():
                with bundle.open(digest) as file:
                    assert file.read() == content
    assert refused > 200


def test_a_later_format_is_refused(tmp_path):
    text = json.dumps({"format": 2}).encode()
    members = {"bundle.json": text, "bundle.json.sha256": f"{hashlib.sha256(text).hexdigest()}  bundle.json\n".encode()}
    with tarfile.open(tmp_path / "later.tar", "w") as archive:
        for name, content in members.items():
            (member := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(member, io.BytesIO(content))
    with pytest.raises(PortsideError, match="has format 2, from a later release"):
        bundle_file.Bundle(tmp_path / "later.tar")


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("busybox", "docker.io/library/busybox:latest"),
        ("index.docker.io/busybox:1", "docker.io/library/busybox:1"),
        (f"quay.io/a/b:1@{DIGEST}", f"quay.io/a/b@{DIGEST}"),
        ("localhost:5000/a", "localhost:5000/a:latest"),
    ],
)
def test_an_image_gets_the_name_that_containerd_looks_for(written, name):
    assert images.stored_name(written) == name


@pytest.mark.parametrize(
    "written", ["arm64,amd64", ["AMD64", "aarch64"], "linux/amd64 linux/arm64", "x86-64, arm64, arm64"]
)
def test_architectures_as_people_write_them(written):
    assert versions.architectures(written) == ["amd64", "arm64"]


def workload(api_version, *containers, **spec):
    pod = {"spec": {"containers": list(containers), **spec}}
    return {
        "apiVersion": api_version,
        "kind": "Thing",
        "metadata": {"name": "a"},
        "spec": {"jobTemplate": {"spec": {"template": pod}}},
    }


def test_images_are_found_at_any_depth_but_not_those_that_no_kubelet_pulls():
    item = workload(
        "example.com/v1",
        {"image": "a:1"},
        {"image": "local:1", "imagePullPolicy": "Never"},
        {"image": "auto"},
        {"image": {"repository": "a"}},
        initContainers=[{"image": "b"}],
        volumes=[{"image": {"reference": "c:1", "pullPolicy": "Always"}}, {"emptyDir": {}}],
    )
    found = [(use.image.rpartition("/")[2], use.is_always_pulled) for use in image_uses.in_objects([item])]
    assert found == [("a:1", False), ("b:latest", True), ("c:1", True)]


def test_only_an_unset_policy_of_a_built_in_workload_is_filled_in():
    containers = ({"image": "a"}, {"image": "a", "imagePullPolicy": "Always"}, {"image": "a:1"})
    found = image_uses.without_default_pulls(
        [workload("batch/v1", *containers), workload("example.com/v1", {"image": "a"})]
    )
    assert found == [
        workload("batch/v1", {"image": "a", "imagePullPolicy": "IfNotPresent"}, *containers[1:]),
        workload("example.com/v1", {"image": "a"}),
    ]
    assert containers[0] == {"image": "a"}
